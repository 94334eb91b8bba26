package agents

import (
	"slices"
	"time"

	"github.com/verify/verify/internal/lazyre"
)

func copilot() Agent {
	return Agent{
		Name: "copilot", HookFile: ".github/hooks/verify.json", AtRepoRoot: true, Versioned: true,
		Entry: `{"type":"command","bash":%s,"timeoutSec":%d}`, TimeUnit: time.Second,
		CommandEnd: OrTrue, WindowsKey: "powershell", WindowsEnd: exitZero,
		EventNames: map[Event][]string{
			Start: {"sessionStart"}, Prompt: {"userPromptSubmitted"}, Stop: {"agentStop"},
			Shell: {"preToolUse"}, Edit: {"postToolUse", "postToolUseFailure"},
		},
		ShellTool: "bash|powershell", SkillDir: sharedSkills,
		InstallNotes: []string{"trust the folder in Copilot CLI; until then it skips the hooks"},
		ContextReply: func(_, text string) map[string]any { return map[string]any{"additionalContext": text} },
		StopReply:    claudeStopReply,
		// Copilot CLI 1.0.102 runs Claude Code's hooks, but ignores context in Claude Code's format.
		RunsHooksOf: "claude", HookRootVar: "COPILOT_PROJECT_DIR",
		MarkerFiles: []string{".github/copilot-instructions.md", ".github/hooks"},
		ReadSetup:   readCopilot, MeasuredWith: "Copilot CLI 1.0.102, measured on 2026-12-25",
	}
}

var appliesToAllFiles = lazyre.New(`(?m)^applyTo:.*[\s"',]\*\*(/\*)?(["',\s]|$)`)

func readCopilot(d Dirs) (Setup, error) {
	user, project := d.user("COPILOT_HOME", ".copilot"), d.downFrom(d.Repo)
	files := settingsReader{dirs: d}
	settings := slices.Concat(files.read(user, "mcp-config.json"), files.readEach(project, ".github/mcp.json", ".mcp.json"))
	isScoped := func(file string) bool { return !appliesToAllFiles().MatchString(FrontMatter(file)) }
	return Setup{
		BuiltInTokens: 10_478, ImportDepth: 10, ImportsFrom: []string{"AGENTS.md", "CLAUDE.md"},
		InstructionFiles: slices.Concat(
			glob([]string{user}, "copilot-instructions.md"),
			glob(project, "AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"),
			claudeRules(project, ".claude/rules/**/*.md"),
			slices.DeleteFunc(glob(project, ".github/instructions/**/*.instructions.md"), isScoped),
		),
		SkillFiles:  slices.Concat(skillsIn(project, ".github/skills", sharedSkills, claudeSkills), skillsIn([]string{user}, "skills"), skillsIn([]string{d.Home}, sharedSkills)),
		SkillFields: []string{"name", "description"},
		Servers:     settings.servers("mcpServers", shellVariable),
	}, files.err
}
