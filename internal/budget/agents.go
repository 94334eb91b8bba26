package budget

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// measuredOn dates the built-in figures. Each is the first request of the
// agent's non-interactive mode in an empty repository, tools included.
const measuredOn = "2026-12-25"

type agent struct {
	name string
	// measured is the version behind the built-in figure.
	measured string
	// signs are files that show that a project uses the agent.
	signs []string
	read  func(places) (setup, error)
}

// setup is what an agent's files tell it to load.
type setup struct {
	builtIn      int
	instructions []string
	// importHops is how deep @path imports are followed.
	importHops int
	// importers, if set, name the only instruction files whose imports are followed.
	importers []string
	// maxBytes, if set, bounds the project's instruction files together.
	maxBytes      int
	dropsComments bool
	servers       []server
}

func agents() []agent {
	return []agent{
		{"claude", "Claude Code 2.1.358", []string{"CLAUDE.md", ".claude"}, readClaude},
		{"codex", "Codex CLI 0.177.3", []string{".codex"}, readCodex},
		{"gemini", "Gemini CLI 0.72.0 with --yolo", []string{"GEMINI.md", ".gemini"}, readGemini},
		{"copilot", "Copilot CLI 1.0.102", []string{".github/copilot-instructions.md", ".github/hooks"}, readCopilot},
		{"opencode", "opencode 1.19.5", []string{"opencode.json", "opencode.jsonc", ".opencode"}, readOpencode},
	}
}

// Agents names those that can be measured.
func Agents() []string {
	var names []string
	for _, a := range agents() {
		names = append(names, a.name)
	}
	return names
}

// chooseAgent without a name takes the first that the project has files for.
func chooseAgent(name string, at places) (agent, error) {
	inProject := func(sign string) bool {
		_, err := os.Stat(filepath.Join(at.root, sign))
		return err == nil
	}
	for _, a := range agents() {
		if a.name == name || name == "" && slices.ContainsFunc(a.signs, inProject) {
			return a, nil
		}
	}
	if name != "" {
		return agent{}, fmt.Errorf("--agent: unknown agent %q\nhint: choose from %s", name, strings.Join(Agents(), ", "))
	}
	return agents()[0], nil
}

func claudeInstructions(at places, user string) []string {
	in := func(folders []string) []string {
		return append(matching(folders, "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), unscoped(matching(folders, ".claude/rules/**/*.md"))...)
	}
	files := slices.Concat(matching([]string{user}, "CLAUDE.md"), unscoped(matching([]string{user}, "rules/**/*.md")), in(at.folders("")))
	if project := at.folders(at.root); len(in(project)) == 0 {
		return append(files, matching(project, "AGENTS.md")...)
	}
	return files
}

func readClaude(at places) (setup, error) {
	user := at.user("CLAUDE_CONFIG_DIR", ".claude")
	s := setup{builtIn: 11_123, instructions: claudeInstructions(at, user), importHops: 4, dropsComments: true}
	files := settingsFiles{at: at}
	state := files.read(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), at.home), ".claude.json")
	local := state.within("projects." + gjson.Escape(filepath.ToSlash(at.root)))
	settings := slices.Concat(files.read(user, "settings.json"), files.readEach(at.folders(at.root), ".claude/settings.json", ".claude/settings.local.json"))
	s.servers = slices.Concat(state, files.readEach(at.folders(at.root), ".mcp.json"), local).servers("mcpServers", bracedVariable)
	s.servers = without(s.servers, slices.Concat(settings, local).all("disabledMcpjsonServers", "disabledMcpServers"))
	if search := cmp.Or(settings.last("env.ENABLE_TOOL_SEARCH").String(), os.Getenv("ENABLE_TOOL_SEARCH")); search == "false" || search == "0" {
		s.builtIn = 18_048
		return s, files.err
	}
	for i := range s.servers {
		if !s.servers[i].alwaysLoad {
			s.servers[i].loads = toolNames
		}
	}
	return s, files.err
}

func readCodex(at places) (setup, error) {
	user, project := at.user("CODEX_HOME", ".codex"), at.folders(at.root)
	files := settingsFiles{at: at}
	settings := slices.Concat(files.read(user, "config.toml"), files.readEach(project, ".codex/config.toml"))
	s := setup{builtIn: 10_100, maxBytes: cmp.Or(int(settings.last("project_doc_max_bytes").Int()), 32<<10)}
	s.instructions = slices.Concat(
		firstOf([]string{user}, "AGENTS.override.md", "AGENTS.md"),
		firstOf(project, append([]string{"AGENTS.override.md", "AGENTS.md"}, settings.all("project_doc_fallback_filenames")...)...),
	)
	s.servers = settings.servers("mcp_servers", nil)
	for i := range s.servers {
		s.servers[i].loads = serverNote
	}
	return s, files.err
}

func readGemini(at places) (setup, error) {
	user := filepath.Join(at.user("GEMINI_CLI_HOME", ""), ".gemini")
	files := settingsFiles{at: at}
	settings := slices.Concat(files.read(user, "settings.json"), files.read(at.dir, ".gemini/settings.json"))
	names := texts(settings.last("context.fileName"))
	if len(names) == 0 {
		names = []string{"GEMINI.md"}
	}
	return setup{
		builtIn: 9_766, importHops: 5,
		instructions: matching(append([]string{user}, at.folders(at.root)...), names...),
		servers:      without(settings.servers("mcpServers", anyVariable), settings.all("mcp.excluded")),
	}, files.err
}

func readCopilot(at places) (setup, error) {
	user, project := at.user("COPILOT_HOME", ".copilot"), at.folders(at.root)
	files := settingsFiles{at: at}
	settings := slices.Concat(files.read(user, "mcp-config.json"), files.readEach(project, ".github/mcp.json", ".mcp.json"))
	return setup{
		builtIn: 10_478, importHops: 10, importers: []string{"AGENTS.md", "CLAUDE.md"},
		instructions: slices.Concat(
			matching([]string{user}, "copilot-instructions.md"),
			matching(project, "AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"),
			unscoped(matching(project, ".claude/rules/**/*.md")),
			appliedToAll(matching(project, ".github/instructions/**/*.instructions.md")),
		),
		servers: settings.servers("mcpServers", anyVariable),
	}, files.err
}

func readOpencode(at places) (setup, error) {
	user, project := filepath.Join(at.user("XDG_CONFIG_HOME", ".config"), "opencode"), at.folders(at.root)
	files := settingsFiles{at: at}
	settings := files.readEach(append([]string{user}, project...), "opencode.json", "opencode.jsonc")
	own := matching(project, "AGENTS.md")
	if len(own) == 0 {
		own = matching(project, "CLAUDE.md")
	}
	s := setup{builtIn: 6_731, instructions: append(matching([]string{user}, "AGENTS.md"), own...), servers: settings.servers("mcp", envVariable)}
	for _, glob := range settings.all("instructions") {
		dir, pattern := at.root, glob
		if filepath.IsAbs(glob) || strings.HasPrefix(glob, "~/") {
			dir, pattern = "", at.resolve("", glob)
		}
		s.instructions = append(s.instructions, matching([]string{dir}, pattern)...)
	}
	return s, files.err
}
