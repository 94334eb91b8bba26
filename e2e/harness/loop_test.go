//go:build e2e

// Package harness tests `verify loop` and `verify budget` with the real agents and MCP servers.
package harness

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/e2e/rig"
)

func TestMain(m *testing.M) {
	rig.Main(m)
}

var brokenCart = map[string]string{
	"checks.toml": "[[tests]]\nrun = 'node --test'\n",
	"PROMPT.md":   "Mend the cart.\n",
	"cart.js":     "exports.total = 1;\nexports.tax = 2;\n",
	"cart.test.js": `const { test } = require("node:test"), assert = require("node:assert"), cart = require("./cart");
test("total", () => assert.equal(cart.total, 10));
test("tax", () => assert.equal(cart.tax, 20));
`,
}

// fixOnePerTurn is a model that fixes one failure from its prompt, and then ends its turn.
func fixOnePerTurn() func(rig.Request) string {
	pending := []struct{ failure, command string }{
		{"FAIL total", "echo 'exports.total = 10;' >>cart.js"},
		{"FAIL tax", "echo 'exports.tax = 20;' >>cart.js"},
	}
	return func(request rig.Request) string {
		iteration := fmt.Sprintf("This is iteration %d ", 3-len(pending))
		if len(pending) == 0 || !strings.Contains(request.Text, iteration) || !strings.Contains(request.Text, pending[0].failure) {
			return ""
		}
		command := pending[0].command
		pending = pending[1:]
		return command
	}
}

func runLoop(r *rig.Rig) string {
	r.Act = fixOnePerTurn()
	return r.Run("", slices.Concat([]string{"verify", "loop", "PROMPT.md", "--role", "fixer", "--"}, r.Argv)...)
}

func TestALoopGoesFromRedToGreen(t *testing.T) {
	for _, agent := range rig.Agents {
		t.Run(agent, func(t *testing.T) {
			r := rig.New(t, agent)
			r.Write(brokenCart)
			out := runLoop(r)
			wanted := []string{"fixed total; 1 failing", "fixed tax; 0 failing", "done after 2 iterations"}
			if agent != "copilot" { // it reports no tokens
				wanted = append(wanted, fmt.Sprintf("0 failing; %d tokens in, %d out", 2*rig.InputTokens, 2*rig.OutputTokens))
			}
			for _, want := range wanted {
				if !strings.Contains(out, want) {
					t.Errorf("want %q in:\n%s", want, out)
				}
			}
		})
	}
}

func TestInstalledHooksDoNotRepeatALoopsState(t *testing.T) {
	r := rig.New(t, "claude")
	r.Write(brokenCart)
	r.Run("", "verify", "install", "claude")
	runLoop(r)
	if n := strings.Count(r.Requests()[0].Text, "## Test Verification"); n != 1 {
		t.Errorf("the first request holds the summary %d times", n)
	}
}

// This backs what docs/harness.md says about the tokens that --system saves.
func TestSystemTextDoesNotUnloadTheInstructionFile(t *testing.T) {
	r := rig.New(t, "claude")
	r.Write(map[string]string{"CLAUDE.md": "marker-of-the-file\n"})
	argv := append(slices.Clone(r.Argv), "--append-system-prompt", r.Run("", "verify", "prompt", "--system"))
	r.Run("hello", argv...)
	r.Run("hello", append([]string{"CLAUDE_CODE_DISABLE_CLAUDE_MDS=1"}, argv...)...)
	requests := r.Requests()
	for i, loaded := range []bool{true, false} {
		if text := requests[i].Text; !strings.Contains(text, "AUTONOMY_OVERRIDE") || strings.Contains(text, "marker-of-the-file") != loaded {
			t.Errorf("request %d: want the override, and the file loaded = %t", i, loaded)
		}
	}
}
