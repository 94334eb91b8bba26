package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/prompt"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/store"
)

// runAgent gives the prompt to a new agent, and notes in the entry how it ended.
// It returns why the agent could not be started, or "".
func (l *loop) runAgent(ctx context.Context, input string, entry *iteration) (cannotStart string) {
	root, project := l.Config.Root, l.Config.ReadSecrets(redact.Command{Folder: l.Config.Root, Args: l.Agent})
	secrets := project.Secrets()
	file := store.At(root).Log("loop", strconv.Itoa(entry.Number))
	entry.Log = fmt.Sprintf("%s/logs/loop-%d.log", store.DirName, entry.Number)
	show, erase := l.Watch()
	defer erase()
	if show != nil {
		show(schedule.Activity{Done: entry.Number, Total: l.Config.Loop.MaxIterations, Running: []string{"the agent is working; see " + entry.Log}})
	}
	var last proc.Tail
	var meter usageMeter
	stdout, stderr := redact.Writer(io.MultiWriter(file, &last), secrets), redact.Writer(io.MultiWriter(file, &last), secrets)

	started := time.Now()
	exit, err := proc.Run(ctx, proc.Command{
		Args: l.Agent, Root: root, NotACheck: true, Env: map[string]string{prompt.LoopVariable: root},
		Stdin: strings.NewReader(input), Stdout: io.MultiWriter(stdout, &meter), Stderr: stderr,
		Timeout: l.Config.Loop.Timeout,
	})
	stdout.Close()
	stderr.Close()
	file.Close()
	project.Refresh() // the agent may have written an .env file
	added := project.Secrets()[len(secrets):]
	logs, name := filepath.Split(filepath.Join(root, entry.Log))
	redact.New(added, nil).Logs(logs, name)
	lastLine := redact.String(last.LastLine(), added)
	entry.Seconds, entry.Usage = time.Since(started).Round(100*time.Millisecond).Seconds(), meter.total()
	if entry.Agent = describeExit(exit, l.Config.Loop.Timeout); entry.Agent != "" {
		entry.lastOutput = cmp.Or(reportedError(lastLine), lastLine)
	}
	return startFailure(l.Agent[0], exit, err, lastLine)
}

// startFailure says why the agent could not be started, or is empty.
func startFailure(program string, exit proc.Exit, err error, lastLine string) string {
	switch {
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return proc.NotFoundMessage(program)
	case err != nil:
		return err.Error()
	case exit.Code == 126 || exit.Code == 127: // a wrapper's shell could not start it
		return proc.MissingProgramMessage(exit, lastLine)
	default:
		return ""
	}
}

func describeExit(exit proc.Exit, timeout time.Duration) string {
	switch {
	case exit.TimedOut:
		return "timed out after " + timeout.String()
	case exit.Signal != "":
		return "was killed by " + exit.Signal
	case exit.Code != 0:
		return "exited with " + strconv.Itoa(exit.Code)
	default:
		return ""
	}
}
