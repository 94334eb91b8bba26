package command

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/scratch"
	"github.com/verify/verify/internal/shell"
)

// watchedScript is a script rewritten to log the failures that its exit code would hide, as in `a | b` or `a; b`.
type watchedScript struct {
	text  string
	watch *shell.Instrumented
	// log is the file that lists the failures. A script that cannot hide a failure has none, and is unchanged.
	log    string
	folder scratch.Folder
}

func watchScript(script string) (watchedScript, error) {
	watch := shell.Instrument(script, wrapperPrefix())
	if !watch.CanHideFailure() {
		return watchedScript{text: script, watch: watch}, nil
	}
	folder, err := newScratchFolder()
	if err != nil {
		return watchedScript{}, err
	}
	log := filepath.Join(folder.Data(), "failures")
	return watchedScript{text: watch.Script(filepath.ToSlash(log)), watch: watch, log: log, folder: folder}, nil
}

func newScratchFolder() (scratch.Folder, error) {
	sweepOnce()
	folder, err := scratch.New(logPrefix)
	if err != nil {
		return folder, fmt.Errorf("cannot make a temporary file: %w; set TMPDIR to a folder that can be written", err)
	}
	return folder, nil
}

const logPrefix = "verify-failures-"

var sweepOnce = sync.OnceFunc(func() { scratch.RemoveAbandoned(logPrefix) })

func (s watchedScript) failures() []shell.Failure {
	text, _ := os.ReadFile(s.log) // the file does not exist until a command fails
	return s.watch.Failures(string(text))
}

// hiddenFailure returns the first failure that the script did not handle.
func (s watchedScript) hiddenFailure() (shell.Failure, bool) {
	for _, f := range s.failures() {
		if !f.Handled {
			return f, true
		}
	}
	return shell.Failure{}, false
}

func describeFailure(f shell.Failure, secrets []string) string {
	command := strings.ReplaceAll(redact.String(f.Command, secrets), "\\\n", " ")
	return fmt.Sprintf("exit %d from `%.80s`", f.Code, strings.Join(strings.Fields(command), " "))
}
