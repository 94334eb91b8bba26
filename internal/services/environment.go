package services

import (
	"os"
	"slices"
	"strings"

	"github.com/verify/verify/internal/digest"
)

// A kept server restarts for any variable, except those that differ between a terminal, an
// agent's shell and a hook, and that no app reads. PATH is compared by the programs that it finds.
const (
	incidentalNames = "_ PATH PWD OLDPWD SHLVL COLUMNS LINES TERM COLORTERM NO_COLOR FORCE_COLOR CI PAGER EDITOR VISUAL PS1 LS_COLORS WINDOWID " +
		"AGENT AI_AGENT CLAUDECODE OPENCODE COREPACK_ENABLE_AUTO_PIN NoDefaultCurrentDirectoryInExePath"
	incidentalPrefixes = "VERIFY_ GIT_ SSH_ TERM_ TMUX ITERM_ KITTY_ WT_ VSCODE_ XDG_SESSION_ BASH_FUNC_ MAKEFLAGS MAKELEVEL MFLAGS " +
		"CLAUDE_CODE_ CLAUDE_PROJECT_ CLAUDE_ENV_ CLAUDE_PLUGIN_ CODEX_ CURSOR_ COPILOT_ OPENCODE_ GEMINI_CLI GEMINI_PROJECT_ GEMINI_SESSION_ GEMINI_CWD"
)

func environmentDigest() string {
	names, prefixes := strings.Fields(incidentalNames), strings.Fields(incidentalPrefixes)
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(names, name) || slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	slices.Sort(variables)
	return digest.Of(variables...)
}
