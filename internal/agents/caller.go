package agents

import (
	"os"
	"slices"
)

// IsCaller reports whether an agent has started this process, by the variables that their shell tools set.
func IsCaller() bool {
	return slices.ContainsFunc([]string{"AI_AGENT", "CLAUDECODE", "CODEX_THREAD_ID", "COPILOT_CLI", "CURSOR_AGENT", "GEMINI_CLI", "OPENCODE"}, func(name string) bool {
		return os.Getenv(name) != ""
	})
}
