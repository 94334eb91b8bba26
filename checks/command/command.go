// Package command runs tests and linters.
package command

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/proc"
)

// Settings are the keys of a [[tests]] or [[lint]] table.
type Settings struct {
	Run string `toml:"run"`
	// Args is the command of the form with no configuration. No shell reads it.
	Args         []string          `toml:"-"`
	Dir          string            `toml:"dir"`
	Env          map[string]string `toml:"env"`
	Report       []string          `toml:"report"`
	AllowEmpty   bool              `toml:"allow_empty"`
	FailOnOutput bool              `toml:"fail_on_output"`
	Timeout      time.Duration     `toml:"timeout"`
}

// Validate reports the first key that cannot work.
func (s Settings) Validate() error {
	if strings.TrimSpace(s.Run) == "" && len(s.Args) == 0 {
		return errors.New(`run: want a shell command, such as "npm test"`)
	}
	return nil
}

// UsesFiles reports whether the command holds {files}.
func (s Settings) UsesFiles() bool {
	return strings.Contains(s.Run, "{files}")
}

// Run runs the command and reads its output.
func Run(ctx context.Context, _ checks.Kind, s Settings, target checks.Target) checks.Result {
	var out bytes.Buffer
	c := proc.Command{Script: s.Run, Args: s.Args, Root: target.Root, Dir: s.Dir, Env: s.Env, Stdout: &out, Timeout: cmp.Or(s.Timeout, 10*time.Minute)}
	if s.UsesFiles() {
		c.Script, c.Args = strings.ReplaceAll(s.Run, "{files}", `"$@"`), target.Files
	}
	exit, err := proc.Run(ctx, c)
	missing := proc.Missing(exit, out.String())
	if err != nil {
		missing = err.Error()
	}
	evidence := checks.Evidence{Unable: missing != "", ExitCode: exit.Code, TimedOut: exit.TimedOut}
	if s.FailOnOutput && out.Len() > 0 {
		evidence.Failures = 1
	}
	result := checks.Result{Status: checks.Verdict(evidence)}
	if result.Status != checks.Pass {
		lines := strings.Split(out.String(), "\n")
		result.Failures = []checks.Failure{{Message: cmp.Or(missing, "failed"), Detail: lines[max(0, len(lines)-15):]}}
	}
	return result
}
