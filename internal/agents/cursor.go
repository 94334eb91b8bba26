package agents

import (
	"slices"
	"time"

	"github.com/verify/verify/internal/lazyre"
)

// cursor follows Cursor's hooks documentation of September 2026, and has not been run.
func cursor() Agent {
	return Agent{
		Name: "cursor", HookFile: ".cursor/hooks.json", Versioned: true,
		Entry: `{"command":%s,"timeout":%d}`, TimeUnit: time.Second,
		// No CommandEnd: Cursor ignores a hook that fails, and is reported to append its input as a here-document.
		// No Shell: the hooks before a tool are asked for a permission, and an empty answer has been reported to deny it.
		EventNames: map[Event][]string{
			Start: {"sessionStart"}, Prompt: {"beforeSubmitPrompt"}, Stop: {"stop"},
			Edit: {"postToolUse", "postToolUseFailure"},
		},
		SkillDir:     sharedSkills,
		InstallNotes: []string{"open the project's root in Cursor and trust it; these hooks follow Cursor's documentation and are untested"},
		ContextReply: func(_, text string) map[string]any { return map[string]any{"additional_context": text} },
		StopReply:    func(reason string) map[string]any { return map[string]any{"followup_message": reason} },
		DropsReply:   func(event Event, _ Tool) bool { return event == Prompt },
		RunsHooksOf:  "claude", HookRootVar: "CURSOR_PROJECT_DIR",
		MarkerFiles: []string{".cursor"},
		ReadSetup:   readCursor,
	}
}

var (
	alwaysApplies  = lazyre.New(`(?m)^alwaysApply:\s*true\b`)
	cursorVariable = lazyre.New(`\$\{env:(\w+)()\}`)
)

func readCursor(d Dirs) (Setup, error) {
	project := []string{d.Start}
	files := settingsReader{dirs: d}
	isScoped := func(file string) bool { return !alwaysApplies().MatchString(FrontMatter(file)) }
	s := Setup{
		InstructionFiles: append(glob(project, "AGENTS.md", "CLAUDE.md"), slices.DeleteFunc(glob(project, ".cursor/rules/**/*.mdc"), isScoped)...),
		SkillFiles:       skillsIn([]string{d.Start, d.Home}, ".cursor/skills", sharedSkills, claudeSkills, ".codex/skills"),
		SkillFields:      []string{"name", "description"},
		Servers:          files.readEach([]string{d.Home, d.Start}, ".cursor/mcp.json").servers("mcpServers", cursorVariable),
	}
	for i := range s.Servers {
		s.Servers[i].Preload = ToolNames
	}
	return s, files.err
}
