package toolchain

import (
	"slices"
	"strings"
)

// The lists are exact, because an app may have a VERIFY_EMAIL, a GIT_SHA or an SSH_KEY of its own.
const (
	// These affect no result, even if a command names them.
	incidentalNames = "_ CI NO_COLOR TERM PATH PWD OLDPWD SHLVL SHELL TMPDIR PS1 " +
		"GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_PREFIX GIT_EXEC_PATH GIT_EDITOR GIT_PAGER GIT_ASKPASS GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS GIT_REFLOG_ACTION " +
		"VERIFY_ACTIVE VERIFY_OUTER VERIFY_PROCESS VERIFY_SUPPORT VERIFY_HOOK_IN VERIFY_LOOP VERIFY_TMP VERIFY_URL VERIFY_PORT"
	incidentalPrefixes = "GIT_AUTHOR_ GIT_COMMITTER_ GIT_CONFIG_ VERIFY_URL_ VERIFY_PORT_"
	// These count only for a command that names them.
	callerNames = "FORCE_COLOR CLICOLOR COLORTERM COLUMNS LINES PAGER EDITOR MAKEFLAGS MAKELEVEL MFLAGS LS_COLORS VISUAL WINDOWID TMUX TMUX_PANE TERM_SESSION_ID WT_SESSION WT_PROFILE_ID " +
		"SSH_AUTH_SOCK SSH_AGENT_PID SSH_ASKPASS SSH_CLIENT SSH_CONNECTION SSH_TTY " +
		"AGENT AI_AGENT CLAUDECODE CLAUDE_ENV_FILE CLAUDE_PROJECT_DIR OPENCODE CURSOR_AGENT CURSOR_PROJECT_DIR CURSOR_TRACE_ID CURSOR_VERSION CURSOR_TRANSCRIPT_PATH CURSOR_USER_EMAIL " +
		"GEMINI_PROJECT_DIR GEMINI_PLANS_DIR GEMINI_SESSION_ID GEMINI_CWD COREPACK_ENABLE_AUTO_PIN NoDefaultCurrentDirectoryInExePath"
	callerPrefixes = "TERM_PROGRAM ITERM_ KITTY_ VSCODE_ XDG_SESSION_ BASH_FUNC_ CLAUDE_CODE_ CLAUDE_PLUGIN_ CODEX_ COPILOT_ OPENCODE_ GEMINI_CLI"
)

// isIncidental reports whether a variable differs between a hook and a shell, or from run to run, without affecting results.
func isIncidental(name string) bool {
	return isListed(name, incidentalNames, incidentalPrefixes)
}

// DescribesCaller reports whether a variable only says in which terminal, agent or hook verify runs.
func DescribesCaller(name string) bool {
	return isIncidental(name) || isListed(name, callerNames, callerPrefixes)
}

func isListed(name, names, prefixes string) bool {
	return inList(names, name) || slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
