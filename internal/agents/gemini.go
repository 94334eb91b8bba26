package agents

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

func gemini() Agent {
	return Agent{
		Name: "gemini", HookFile: ".gemini/settings.json", Entry: claudeEntry, TimeUnit: time.Millisecond,
		CommandEnd: exitZero, // Gemini CLI 0.72.0 drops the prompt when a hook exits 127
		EventNames: map[Event][]string{
			Start: {"SessionStart"}, Prompt: {"BeforeAgent"}, Stop: {"AfterAgent"},
			Shell: {"BeforeTool"}, Edit: {"AfterTool"},
		},
		ShellTool: "run_shell_command", SkillDir: sharedSkills,
		InstallNotes: []string{
			"trust the folder in Gemini CLI, or set GEMINI_CLI_TRUST_WORKSPACE=true for one run",
			startInRootNote,
		},
		ContextReply: claudeContextReply, StopReply: claudeStopReply,
		DropsReply: geminiDropsReply, SubagentTool: "invoke_agent",
		MarkerFiles: []string{"GEMINI.md", ".gemini"},
		ReadSetup:   readGemini, MeasuredWith: "Gemini CLI 0.72.0 with --yolo, measured on 2026-12-25",
	}
}

// Gemini CLI 0.72.0 prepends a start hook's text to the first prompt, and drops that whole message
// on --resume. It sends only the error of a tool that failed, and nothing after a subagent's last call.
func geminiDropsReply(event Event, tool Tool) bool {
	return event == Start && os.Getenv("GEMINI_SESSION_ID") != "" || event == Edit && (tool.Failed || tool.Name == "complete_task")
}

func readGemini(d Dirs) (Setup, error) {
	user := filepath.Join(d.user("GEMINI_CLI_HOME", ""), ".gemini")
	files := settingsReader{dirs: d}
	settings := slices.Concat(files.read(user, "settings.json"), files.read(d.Start, ".gemini/settings.json"))
	names := stringList(settings.last("context.fileName"))
	if len(names) == 0 {
		names = []string{"GEMINI.md"}
	}
	return Setup{
		BuiltInTokens: 9_766, ImportDepth: 5,
		InstructionFiles: glob(append([]string{user}, d.downFrom(d.Repo)...), names...),
		SkillFiles:       skillsIn([]string{d.Start, filepath.Dir(user)}, sharedSkills, ".gemini/skills"),
		SkillFields:      []string{"name", "description", "path"},
		Servers:          withoutServers(settings.servers("mcpServers", shellVariable), settings.list("mcp.excluded")),
	}, files.err
}
