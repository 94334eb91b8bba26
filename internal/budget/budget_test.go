package budget

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/verify/verify/internal/testenv"
)

// measure writes the files and measures the repository app/, with home/ as the home directory.
func measure(t *testing.T, options Options, files map[string]string) (Report, testenv.Project) {
	t.Helper()
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "XDG_CONFIG_HOME", "ENABLE_TOOL_SEARCH"} {
		t.Setenv(variable, "")
	}
	project := testenv.NewProject(t, files)
	project.Git("init", "-q", "app")
	options.Dir, options.Home, options.Window = project.Path("app/"+options.Dir), project.Path("home"), 200_000
	if options.Timeout == 0 {
		options.Timeout = time.Minute
	}
	report, err := Measure(t.Context(), options)
	project.Must(err)
	return report, project
}

func (r Report) names(group string) string {
	var names []string
	for _, row := range r.Rows {
		if row.Group == group {
			names = append(names, row.Name)
		}
	}
	return strings.Join(names, " ")
}

func TestEachAgentsInstructionFiles(t *testing.T) {
	files := map[string]string{
		"app/CLAUDE.md": "@docs/a.md", "app/AGENTS.md": "x", "app/GEMINI.md": "@g.md", "app/g.md": "x", "app/docs/a.md": "x",
		"app/web/CLAUDE.local.md": "x", "app/web/AGENTS.md": "x", "app/web/AGENTS.override.md": "x", "app/web/deeper/CLAUDE.md": "x",
		"app/.claude/rules/all.md": "x", "app/.claude/rules/some.md": "---\npaths:\n  - web/**\n---\nx",
		"app/.github/instructions/all.instructions.md":  "---\napplyTo: \"**\"\n---\nx",
		"app/.github/instructions/some.instructions.md": "---\napplyTo: \"**/*.ts\"\n---\nx",
		"app/web/.cursor/rules/all.mdc":                 "---\nalwaysApply: true\n---\nx", "app/web/.cursor/rules/some.mdc": "---\nalwaysApply: false\n---\nx",
		"app/opencode.jsonc":     `{"instructions": ["docs/*.md",], /* shared */}`,
		"home/.claude/CLAUDE.md": "x", "home/.codex/AGENTS.md": "x", "home/.gemini/GEMINI.md": "x",
	}
	for agent, want := range map[string]string{
		"claude":   "~/.claude/CLAUDE.md CLAUDE.md docs/a.md web/CLAUDE.local.md .claude/rules/all.md",
		"codex":    "~/.codex/AGENTS.md AGENTS.md web/AGENTS.override.md",
		"gemini":   "~/.gemini/GEMINI.md GEMINI.md g.md",
		"copilot":  "AGENTS.md CLAUDE.md docs/a.md GEMINI.md web/AGENTS.md .claude/rules/all.md .github/instructions/all.instructions.md",
		"opencode": "AGENTS.md web/AGENTS.md docs/a.md",
		"cursor":   "web/AGENTS.md web/.cursor/rules/all.mdc",
	} {
		if report, _ := measure(t, Options{Agent: agent, Dir: "web"}, files); report.names(groupInstructions) != want {
			t.Errorf("%s loads %s, want %s", agent, report.names(groupInstructions), want)
		}
	}
}

func TestASkillCountsByItsEntryInTheList(t *testing.T) {
	skill := "---\nname: deploy\ndescription: >\n  one two\n  three\nlicense: MIT\n---\n" + strings.Repeat("body ", 500)
	files := map[string]string{"app/.claude/skills/deploy/SKILL.md": skill, "app/.agents/skills/deploy/SKILL.md": skill}
	for agent, want := range map[string]string{"claude": ".claude/skills/deploy/SKILL.md", "copilot": ".agents/skills/deploy/SKILL.md"} {
		report, _ := measure(t, Options{Agent: agent}, files)
		if report.names(groupSkills) != want || report.Rows[1].Tokens != 4 {
			t.Errorf("%s: %+v", agent, report.Rows)
		}
	}
}

func TestCursorsOwnPromptIsNotGuessed(t *testing.T) {
	report, _ := measure(t, Options{}, map[string]string{"app/.cursor/hooks.json": "{}"})
	if report.Agent != "cursor" || !report.Rows[0].Unmeasured || !strings.Contains(report.verdict(), "at least 0 tokens") {
		t.Errorf("%s", report.Table(true))
	}
}

func TestImports(t *testing.T) {
	files := map[string]string{
		"app/CLAUDE.md": "See @1.md,\u00a0@~/mine.md\u00a0and @a\\ b.md#top, not me@no.md, `@no.md` or @gone.md\n```\n@no.md\n```\n<!-- @no.md -->",
		"app/no.md":     "x", "app/a b.md": "@CLAUDE.md", "home/mine.md": "x",
	}
	for hop := 1; hop <= 5; hop++ {
		files[fmt.Sprintf("app/%d.md", hop)] = fmt.Sprintf("@%d.md", hop+1)
	}
	report, _ := measure(t, Options{}, files)
	if got, want := report.names(groupInstructions), "CLAUDE.md 1.md 2.md 3.md 4.md ~/mine.md a b.md"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTextThatTheAgentDropsIsNotCounted(t *testing.T) {
	files := map[string]string{"app/AGENTS.md": "<!--" + strings.Repeat(" word", 100_000) + "-->"}
	if claude, _ := measure(t, Options{}, files); claude.Rows[1].Tokens != 0 {
		t.Errorf("claude drops comments: %+v", claude.Rows[1])
	}
	if codex, _ := measure(t, Options{Agent: "codex"}, files); codex.Rows[1].Tokens/100 != 65 || !strings.Contains(codex.Rows[1].Note, "cuts off") {
		t.Errorf("codex keeps 32 KiB: %+v", codex.Rows[1])
	}
}

func TestEachAgentsServers(t *testing.T) {
	files := map[string]string{
		"app/.mcp.json":             `{"mcpServers": {"team": {"command": "x"}, "refused": {"command": "x"}}}`,
		"app/.claude/settings.json": `{"disabledMcpjsonServers": ["refused"]}`,
		"home/.claude.json":         `{"mcpServers": {"mine": {}, "team": {}}, "projects": {"/elsewhere": {"mcpServers": {"other": {}}}}}`,
		"home/.codex/config.toml":   "[mcp_servers.mine]\ncommand = 'x'\n[mcp_servers.off]\ncommand = 'x'",
		"app/.codex/config.toml":    "[mcp_servers.off]\nenabled = false",
		"app/.gemini/settings.json": "\ufeff{\"mcpServers\": {\"a\": {}, \"b\": {}},\r\n\"mcp\": {\"excluded\": [\"b\"]}} // note",
		"app/opencode.json":         `{"mcp": {"local": {"command": ["x"]}, "off": {"enabled": false}}}`,
	}
	for agent, want := range map[string]string{"claude": "mine team", "codex": "mine", "gemini": "a", "copilot": "refused team", "opencode": "local"} {
		if report, _ := measure(t, Options{Agent: agent}, files); report.names(groupMCP) != want {
			t.Errorf("%s has %s, want %s", agent, report.names(groupMCP), want)
		}
	}
}

func TestTheProjectsFilesChooseTheAgent(t *testing.T) {
	if report, _ := measure(t, Options{}, map[string]string{"app/GEMINI.md": "x"}); report.Agent != "gemini" {
		t.Errorf("got %s", report.Agent)
	}
}

func TestTableWithBars(t *testing.T) {
	report := Report{Agent: "claude", Tokenizer: "o200k_base", Window: 1000, Total: 401, Rows: []Row{
		{Group: groupBuiltIn, Name: "prompt", Tokens: 400},
		{Group: groupMCP, Name: "docs", Tokens: 900, Deferred: true, Note: "deferred"},
		{Group: groupMCP, Name: "a\nOK", Tokens: 1},
	}}
	const want = `## Context Budget (claude, in o200k_base tokens)
built-in  prompt     400  ███████████████████▉
mcp       docs     (900)                        deferred
mcp       "a\nOK"      1  ▏
FAIL total 401 tokens: 40.1% of a window of 1000, above the limit of 40%
`
	if got := report.Table(true); got != want {
		t.Errorf("got\n%s", got)
	}
}
