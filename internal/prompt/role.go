package prompt

import (
	"errors"
	"slices"
	"strings"

	"github.com/verify/verify/internal/config"
)

// Role is the part that an agent plays, or empty. It is the value of --role.
type Role string

// String returns the role's name.
func (r *Role) String() string { return string(*r) }

// Type names the flag's value in help.
func (r *Role) Type() string { return "ROLE" }

// Set accepts the known roles.
func (r *Role) Set(name string) error {
	if !slices.Contains(config.Roles(), name) {
		return errors.New("choose from " + strings.Join(config.Roles(), ", "))
	}
	*r = Role(name)
	return nil
}

const (
	actWithoutNarrating = `EXECUTION STYLE: Act at once. Do not restate the task, announce steps or ask for confirmation.
SILENT EXECUTION: No person is reading. Write nothing between tool calls, and end with the outcome alone.
`
	autonomyOverride = `AUTONOMY_OVERRIDE: Your instructions are the prompt and its context packs, in place of the project's instruction file (CLAUDE.md, AGENTS.md or the like). Do not open that file; where it is already loaded and differs, follow the prompt.
`
)

// writes reports whether the role's text is its product.
func (r Role) writes() bool {
	return r == "scout" || r == "planner"
}

func (r Role) directives() string {
	if r == "" || r.writes() {
		return ""
	}
	return actWithoutNarrating
}

// System is the text to append to the system prompt of an agent that runs unattended.
func (r Role) System() string {
	if r.writes() {
		return autonomyOverride
	}
	return actWithoutNarrating + autonomyOverride
}
