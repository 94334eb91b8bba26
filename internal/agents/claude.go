package agents

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
)

// startInRootNote is for agents that look for their hook file only where they are started.
const startInRootNote = "start it in the project's root: from a folder below, it does not read this file"

func claude() Agent {
	return Agent{
		Name: "claude", HookFile: ".claude/settings.json", Entry: claudeEntry, TimeUnit: time.Second,
		// Claude Code uses Git Bash on Windows, but Copilot runs the same entries in PowerShell, and denies a tool whose hook fails.
		CommandEnd: exitZero,
		// Not PostToolBatch: Copilot and Cursor do not run it, and older versions skip a whole file that names it.
		EventNames: map[Event][]string{
			Start: {"SessionStart"}, Prompt: {"UserPromptSubmit"}, Stop: {"Stop"},
			Shell: {"PreToolUse"}, Edit: {"PostToolUse", "PostToolUseFailure"},
		},
		ShellTool: "Bash|PowerShell", SkillDir: claudeSkills,
		InstallNotes: []string{
			"Claude Code holds hooks back until you trust the folder; `claude -p` needs no approval",
			startInRootNote,
		},
		ContextReply: claudeContextReply, StopReply: claudeStopReply, StartDirVar: "CLAUDE_PROJECT_DIR",
		MarkerFiles: []string{"CLAUDE.md", ".claude"},
		ReadSetup:   readClaude, MeasuredWith: "Claude Code 2.1.358, measured on 2026-12-25",
	}
}

const claudeSkills = ".claude/skills"

const claudeEntry = `{"hooks":[{"type":"command","command":%s,"timeout":%d}]}`

func claudeContextReply(eventName, text string) map[string]any {
	return map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": eventName, "additionalContext": text}}
}

func claudeStopReply(reason string) map[string]any {
	return map[string]any{"decision": "block", "reason": reason}
}

func readClaude(d Dirs) (Setup, error) {
	user, project := d.user("CLAUDE_CONFIG_DIR", ".claude"), d.downFrom(d.Repo)
	s := Setup{BuiltInTokens: 11_123, InstructionFiles: claudeInstructions(d, user), ImportDepth: 4, DropsComments: true}
	s.SkillFiles, s.SkillFields = append(skillsIn([]string{user}, "skills"), skillsIn(project, claudeSkills)...), []string{"name", "description"}
	files := settingsReader{dirs: d}
	state := files.read(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), d.Home), ".claude.json")
	local := state.get("projects." + gjson.Escape(filepath.ToSlash(d.Repo)))
	settings := slices.Concat(files.read(user, "settings.json"), files.readEach(project, ".claude/settings.json", ".claude/settings.local.json"))
	s.Servers = slices.Concat(state, files.readEach(project, ".mcp.json"), local).servers("mcpServers", bracedVariable)
	s.Servers = withoutServers(s.Servers, slices.Concat(settings, local).list("disabledMcpjsonServers", "disabledMcpServers"))
	if search := cmp.Or(settings.last("env.ENABLE_TOOL_SEARCH").String(), os.Getenv("ENABLE_TOOL_SEARCH")); search == "false" || search == "0" {
		s.BuiltInTokens = 18_048
		return s, files.err
	}
	for i := range s.Servers {
		if !s.Servers[i].alwaysLoad {
			s.Servers[i].Preload = ToolNames
		}
	}
	return s, files.err
}

func claudeInstructions(d Dirs, user string) []string {
	filesIn := func(dirs []string) []string {
		return append(glob(dirs, "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), claudeRules(dirs, ".claude/rules/**/*.md")...)
	}
	files := slices.Concat(glob([]string{user}, "CLAUDE.md"), claudeRules([]string{user}, "rules/**/*.md"), filesIn(d.downFrom("")))
	if project := d.downFrom(d.Repo); len(filesIn(project)) == 0 {
		return append(files, glob(project, "AGENTS.md")...)
	}
	return files
}

var pathsKey = lazyre.New(`(?m)^paths:`)

// claudeRules lists the rule files that load at the start: those without a paths key.
func claudeRules(dirs []string, pattern string) []string {
	return slices.DeleteFunc(glob(dirs, pattern), func(file string) bool { return pathsKey().MatchString(FrontMatter(file)) })
}
