package prompt

// Role is the value of --role, or empty.
type Role string

const (
	actWithoutNarrating = `EXECUTION STYLE: Act at once. Do not restate the task, announce steps or ask for confirmation.
SILENT EXECUTION: No person is reading. Write nothing between tool calls, and end with the outcome alone.
`
	autonomyOverride = `AUTONOMY_OVERRIDE: Your instructions are the prompt and its context packs, in place of the project's instruction file (CLAUDE.md, AGENTS.md or the like). Do not open that file; where it is already loaded and differs, follow the prompt.
`
)

// producesText reports whether the role's result is its reply, not a change to the code.
func (r Role) producesText() bool {
	return r == "scout" || r == "planner"
}

func (r Role) directives() string {
	if r == "" || r.producesText() {
		return ""
	}
	return actWithoutNarrating
}

// System is the text to append to the system prompt of an agent that runs unattended.
func (r Role) System() string {
	if r.producesText() {
		return autonomyOverride
	}
	return actWithoutNarrating + autonomyOverride
}
