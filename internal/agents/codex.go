package agents

import (
	"cmp"
	"slices"
	"time"
)

func codex() Agent {
	return Agent{
		Name: "codex", HookFile: ".codex/hooks.json", Entry: claudeEntry, TimeUnit: time.Second,
		// No WindowsEnd: PowerShell and cmd.exe have none in common, and a hook that exits 1 blocks nothing.
		CommandEnd: OrTrue, WindowsKey: "commandWindows", MayUseCmd: true,
		EventNames: map[Event][]string{
			Start: {"SessionStart"}, Prompt: {"UserPromptSubmit"}, Stop: {"Stop"},
			Shell: {"PreToolUse"}, Edit: {"PostToolUse"},
		},
		ShellTool: "Bash", SkillDir: sharedSkills,
		InstallNotes: []string{"trust the project in Codex, and approve each new hook with /hooks; until then Codex skips it without a word"},
		ContextReply: claudeContextReply, StopReply: claudeStopReply,
		MarkerFiles: []string{".codex"},
		ReadSetup:   readCodex, MeasuredWith: "Codex CLI 0.177.3, measured on 2026-12-25",
	}
}

func readCodex(d Dirs) (Setup, error) {
	user, project := d.user("CODEX_HOME", ".codex"), d.downFrom(d.Repo)
	files := settingsReader{dirs: d}
	settings := slices.Concat(files.read(user, "config.toml"), files.readEach(project, ".codex/config.toml"))
	s := Setup{BuiltInTokens: 10_100, MaxBytes: cmp.Or(int(settings.last("project_doc_max_bytes").Int()), 32<<10)}
	s.InstructionFiles = slices.Concat(
		firstInEach([]string{user}, "AGENTS.override.md", "AGENTS.md"),
		firstInEach(project, append([]string{"AGENTS.override.md", "AGENTS.md"}, settings.list("project_doc_fallback_filenames")...)...),
	)
	s.SkillFiles = slices.Concat(skillsIn(project, sharedSkills, ".codex/skills"), skillsIn([]string{d.Home}, sharedSkills), skillsIn([]string{user}, "skills"))
	s.SkillFields = []string{"name", "path"}
	s.Servers = settings.servers("mcp_servers", nil)
	for i := range s.Servers {
		s.Servers[i].Preload = InstructionsOnly
	}
	return s, files.err
}
