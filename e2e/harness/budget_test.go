//go:build e2e

package harness

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/e2e/rig"
	"github.com/verify/verify/internal/budget"
)

func budgetRows(t *testing.T, r *rig.Rig, flags ...string) map[string]budget.Row {
	t.Helper()
	var report budget.Report
	if err := json.Unmarshal([]byte(r.Run("", append([]string{"verify", "budget", "--format", "json"}, flags...)...)), &report); err != nil {
		t.Fatal(err)
	}
	byName := map[string]budget.Row{}
	for _, row := range report.Rows {
		byName[row.Name] = row
	}
	return byName
}

// The expected figures are the raw tools/list replies, counted with gpt-tokenizer 4.1.2.
func TestBudgetOfRealBrowserServers(t *testing.T) {
	r := rig.New(t, "claude")
	r.Write(map[string]string{".mcp.json": `{"mcpServers": {
		"playwright": {"command": "playwright-mcp"},
		"devtools": {
			"command": "chrome-devtools-mcp", "args": ["--no-usage-statistics", "--no-performance-crux"],
			"env": {"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1"}
		}}}`})
	measured := budgetRows(t, r, "--mcp", "--timeout", "2m")
	for name, want := range map[string]float64{"playwright": 4589, "devtools": 7173} {
		t.Logf("%+v", measured[name])
		if math.Abs(float64(measured[name].Tokens)-want) > want/10 {
			t.Errorf("%s is not within 10%% of %.0f tokens", name, want)
		}
	}
}

func TestBudgetListsTheInstructionFilesThatAgentsSend(t *testing.T) {
	files := map[string]string{
		"CLAUDE.md": "@docs/claude.md", "docs/claude.md": "", "CLAUDE.local.md": "", ".claude/rules/all.md": "",
		"AGENTS.md": "@docs/agents.md", "docs/agents.md": "", "GEMINI.md": "@docs/gemini.md", "docs/gemini.md": "",
		".claude/rules/some.md": "---\npaths:\n  - web/**\n---", "web/AGENTS.md": "", ".github/copilot-instructions.md": "",
		".github/instructions/all.instructions.md":  "---\napplyTo: \"**\"\n---",
		".github/instructions/some.instructions.md": "---\napplyTo: \"**/*.ts\"\n---",
	}
	for name := range files {
		files[name] += "\nmarker of " + name + " ends\n"
	}
	for _, agent := range rig.Agents {
		t.Run(agent, func(t *testing.T) {
			r := rig.New(t, agent)
			r.Write(files)
			listed, requests := budgetRows(t, r, "--agent", agent), r.Prompt("hello")
			for name := range files {
				sent := slices.ContainsFunc(requests, func(q rig.Request) bool { return strings.Contains(q.Text, "marker of "+name+" ends") })
				if _, counted := listed[name]; counted != sent {
					t.Errorf("%s: counted = %t, sent = %t", name, counted, sent)
				}
			}
		})
	}
}

func TestBudgetListsTheSkillsThatAgentsSend(t *testing.T) {
	inProject := []string{".agents/skills", ".claude/skills", ".codex/skills", ".gemini/skills", ".github/skills", ".opencode/skills", ".opencode/skill"}
	inHome := []string{".agents/skills", ".claude/skills", ".codex/skills", ".gemini/skills", ".copilot/skills", ".config/opencode/skills"}
	for _, agent := range rig.Agents {
		t.Run(agent, func(t *testing.T) {
			r, names := rig.New(t, agent), map[string]string{}
			add := func(write func(map[string]string), prefix string, folders []string) {
				for _, folder := range folders {
					name := fmt.Sprintf("marker-%c", 'a'+len(names))
					file := fmt.Sprintf("%s/%d/SKILL.md", folder, len(names)) // not the name, since Gemini also sends a tree of the folders
					names[prefix+file] = name
					write(map[string]string{file: "---\nname: " + name + "\ndescription: Does nothing.\n---\nBody.\n"})
				}
			}
			add(r.Write, "", inProject)
			add(r.WriteHome, "~/", inHome)
			listed, request := budgetRows(t, r, "--agent", agent), r.Prompt("hello")[0]
			for file, name := range names {
				if _, counted := listed[file]; counted != strings.Contains(request.Text, name) {
					t.Errorf("%s: counted = %t, sent = %t", file, counted, !counted)
				}
			}
		})
	}
}
