package agents

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

//go:embed opencode.js
var opencodePlugin string

func opencode() Agent {
	return Agent{
		Name: "opencode", HookFile: ".opencode/plugins/verify.js", Plugin: opencodePlugin,
		EarlierPlugins: []string{"6159a1b0497cf2f0feae14b773414169"}, SkillDir: sharedSkills,
		InstallNotes: []string{"opencode loads the plugin at its next start and needs no approval; it has no stop hook"},
		MarkerFiles:  []string{"opencode.json", "opencode.jsonc", ".opencode"},
		ReadSetup:    readOpencode, MeasuredWith: "opencode 1.19.5, measured on 2026-12-25",
	}
}

var opencodeVariable = lazyre.New(`\{env:(\w+)()\}`)

func readOpencode(d Dirs) (Setup, error) {
	user, project := filepath.Join(d.user("XDG_CONFIG_HOME", ".config"), "opencode"), d.downFrom(d.Repo)
	files := settingsReader{dirs: d}
	settings := files.readEach(append([]string{user}, project...), "opencode.json", "opencode.jsonc")
	projectFiles := glob(project, "AGENTS.md")
	if len(projectFiles) == 0 {
		projectFiles = glob(project, "CLAUDE.md")
	}
	instructions := append(glob([]string{user}, "AGENTS.md"), projectFiles...)
	for _, pattern := range settings.list("instructions") {
		dir := d.Repo
		if filepath.IsAbs(pattern) || strings.HasPrefix(pattern, "~/") {
			dir, pattern = "", d.Resolve("", pattern)
		}
		instructions = append(instructions, glob([]string{dir}, pattern)...)
	}
	return Setup{
		BuiltInTokens: 6_731, InstructionFiles: instructions, Servers: settings.servers("mcp", opencodeVariable),
		SkillFiles:  slices.Concat(skillsIn(project, ".opencode/skills", ".opencode/skill"), skillsIn(append(project, d.Home), sharedSkills, claudeSkills), skillsIn([]string{user}, "skills")),
		SkillFields: []string{"name", "description", "path"},
	}, files.err
}
