package command

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/verify/verify/internal/shell"
)

// Settings are the keys of a [[tests]] or [[lint]] table.
type Settings struct {
	Run string `toml:"run"`
	// Args is the script's "$@". Without Run it is the command, as given on the command line. No shell parses it.
	Args []string          `toml:"-"`
	Dir  string            `toml:"dir"`
	Env  map[string]string `toml:"env" expand:"true"`
	// Report holds globs, relative to Dir, of the reports that the command writes.
	Report       []string      `toml:"report"`
	AllowEmpty   bool          `toml:"allow_empty"`
	FailOnOutput bool          `toml:"fail_on_output"`
	Timeout      time.Duration `toml:"timeout"`
	// Focus is a command that runs the tests that its placeholder stands for.
	Focus string `toml:"focus" json:",omitempty"`
	// TestFiles holds globs, relative to the root, of the files that Focus can run.
	TestFiles []string `toml:"test_files" json:",omitempty"`
	// Files holds the globs that {files} stands for.
	Files []string `toml:"-" json:"-"`
	// Part is set when these settings run only a part of their check.
	Part *Part `toml:"-" json:",omitempty"`
}

// Part says how to run a part of a check.
type Part struct {
	// Batches holds the script's arguments for each time that it runs.
	Batches [][]string
	// Support holds the texts of files, by name, that the script finds in the folder $VERIFY_SUPPORT.
	Support map[string]string
}

// Validate returns an error for the first invalid key.
func (s Settings) Validate() error {
	if strings.TrimSpace(s.Run) == "" && len(s.Args) == 0 {
		return errors.New(`run: missing; write a shell command, as in run = "npm test"`)
	}
	for _, glob := range s.Report {
		if glob == "" || !doublestar.ValidatePattern(filepath.ToSlash(glob)) {
			return fmt.Errorf(`report: %q is not a glob; close every [ and {, as in "tmp/junit/*.{xml,sarif}"`, glob)
		}
	}
	for name := range s.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return fmt.Errorf(`env: %q is not a variable's name; write a table such as env = { RAILS_ENV = "test" }`, name)
		}
	}
	if hasQuotedPlaceholder(s.Run) {
		return errors.New(`run: {files} cannot stand inside a quoted string; pass it after that, as in bash -c 'lint "$@"' bash {files}`)
	}
	if strings.ContainsRune(s.Run, 0) {
		return errors.New("run: holds a NUL character; remove it")
	}
	return s.validateFocus()
}

// Script returns the command as shell text: Run, or else the quoted Args.
func (s Settings) Script() string {
	return cmp.Or(s.Run, shell.Quote(s.Args...))
}

// UsesFiles reports whether the command contains {files}.
func (s Settings) UsesFiles() bool {
	return strings.Contains(s.Run, FilesPlaceholder)
}
