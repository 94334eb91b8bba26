// Package config finds, reads and checks checks.toml.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/dom"
)

// Config is a checks.toml that has been validated.
type Config struct {
	// Root is the project's absolute folder, and File the configuration in it.
	Root, File string
	// Text is what File held, with LF line ends.
	Text string

	Jobs    int
	Servers []*Server
	// Checks are in the file's order within each kind, one for each listed path.
	Checks  []*Check
	Browser dom.BrowserSettings
	Hooks   Hooks
	// HookChecks are the checks that the lists of Hooks name.
	HookChecks struct{ Prompt, Edit, Stop, PreCommit []*Check }
	Packs      []Pack
	Loop       Loop
	// Secrets are the values that variables put into requests and forms.
	Secrets []string
	// Exclude are the globs that the default inputs leave out.
	Exclude []string

	// captured holds the names that routes capture.
	captured map[string]bool
}

// BaseName is the name of the configuration's file, without its folder.
func (c *Config) BaseName() string {
	return filepath.Base(c.File)
}

// Hooks says which kinds or named checks each hook runs.
type Hooks struct {
	Prompt       []string      `toml:"prompt"`
	Edit         []string      `toml:"edit"`
	Stop         []string      `toml:"stop"`
	PreCommit    []string      `toml:"pre_commit"`
	Wait         time.Duration `toml:"wait"`
	EditWait     time.Duration `toml:"edit_wait"`
	AllowPartial bool          `toml:"allow_partial"`
}

// Pack is a set of files that goes into a prompt.
type Pack struct {
	Files     []string `toml:"files"`
	When      []string `toml:"when"`
	Roles     []string `toml:"roles"`
	MaxTokens int      `toml:"max_tokens"`
}

// Roles lists the roles that a prompt can be built for.
func Roles() []string {
	return []string{"builder", "reviewer", "fixer", "scout", "planner"}
}

// Validate names the first key that is wrong.
func (p Pack) Validate() error {
	if len(p.Files) == 0 {
		return errors.New(`files: missing; list globs, such as files = ["context/notes.md"]`)
	}
	for _, role := range p.Roles {
		if !slices.Contains(Roles(), role) {
			return fmt.Errorf("roles: unknown role %q; %s", role, suggest(role, Roles()))
		}
	}
	return cmp.Or(validGlobs("files", p.Files), validGlobs("when", p.When))
}

// Loop is the [loop] table.
type Loop struct {
	Plan          string        `toml:"plan"`
	MaxIterations int           `toml:"max_iterations"`
	MaxStalls     int           `toml:"max_stalls"`
	Timeout       time.Duration `toml:"timeout"`
}

// Validate names the first key that is wrong.
func (l Loop) Validate() error {
	return cmp.Or(positive("max_iterations", l.MaxIterations), positive("max_stalls", l.MaxStalls))
}

func defaults() *Config {
	quick := []string{string(checks.Lint), string(checks.Tests)}
	return &Config{
		Jobs: runtime.GOMAXPROCS(0), // respects a container's CPU limit
		Hooks: Hooks{
			Prompt:    quick,
			Edit:      quick,
			Stop:      slices.Concat(quick, []string{string(checks.Routes), string(checks.DOM)}),
			PreCommit: quick,
			Wait:      2 * time.Second,
			EditWait:  2 * time.Second,
		},
		Loop: Loop{MaxIterations: 15, MaxStalls: 3, Timeout: 30 * time.Minute},
	}
}
