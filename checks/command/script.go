package command

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/shell"
)

// watchedScript is a script that writes down the failures that its exit status leaves out.
type watchedScript struct {
	text  string
	watch *shell.Watch
	// log is the file that it writes to. A script that can lose no failure has none, and is unchanged.
	log string
}

func watchScript(script string) (watchedScript, error) {
	watch := shell.NewWatch(script, inlinePrefix())
	if !watch.Needed() {
		return watchedScript{text: script, watch: watch}, nil
	}
	log, err := os.CreateTemp("", "verify-failures-")
	if err != nil {
		return watchedScript{}, fmt.Errorf("cannot make a temporary file: %w; set TMPDIR to a folder that can be written", err)
	}
	log.Close()
	path, err := filepath.Abs(log.Name())
	return watchedScript{text: watch.Script(filepath.ToSlash(path)), watch: watch, log: path}, err
}

func (s watchedScript) failures() []shell.Failure {
	text, _ := os.ReadFile(s.log) // if the script has removed it, the next failure makes it anew
	return s.watch.Failures(string(text))
}

// lostFailure is the first failure that the script did not look at.
func (s watchedScript) lostFailure() (shell.Failure, bool) {
	for _, f := range s.failures() {
		if !f.Handled {
			return f, true
		}
	}
	return shell.Failure{}, false
}

func (s watchedScript) close() {
	if s.log != "" {
		os.Remove(s.log)
	}
}

func describe(f shell.Failure, secrets []string) string {
	command := strings.ReplaceAll(redact.String(f.Command, secrets), "\\\n", " ")
	return fmt.Sprintf("exit %d from `%.80s`", f.Code, strings.Join(strings.Fields(command), " "))
}
