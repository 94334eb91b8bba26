//go:build e2e

package agents

import (
	"slices"
	"testing"

	"github.com/verify/verify/e2e/rig"
)

const (
	goodLine = "exports.total = (a, b) => a + b;"
	badLine  = "exports.total = (a, b) => a * b;"
	// The failure has this value, which no file and no command holds.
	wrongTotal = "15241383936"
	fixedLine  = "-- fixed"
)

// setUpShop installs the hooks in a project whose suite is too slow to run whole in a quick run.
func setUpShop(r *rig.Rig, targets ...string) {
	r.Write(map[string]string{
		"checks.toml": "hooks.wait = \"30s\"\n[[tests]]\nname = \"unit\"\nrun = \"node --test\"\nfocus = \"node --test {tests}\"\n",
		"cart.js":     goodLine + "\n",
		"cart.test.js": `require("node:test")("adds the prices", () => {
  require("node:assert").strictEqual(require("./cart").total(123456, 123456), 246912);
});
`,
		"mail/send.test.js": `require("node:test")("sends", () => new Promise((done) => setTimeout(done, 3500)));` + "\n",
	})
	r.Run("", append([]string{"verify", "install"}, targets...)...)
	r.Run("", "sh", "-c", "git add -A && git commit -qm first")
}

// waitUntil stands for the time that a model takes. It prints nothing, and runs no test.
func waitUntil(condition string) rig.Step {
	return rig.Shell("timeout 100 sh -c 'until " + condition + "; do sleep 0.1; done'")
}

var (
	waitForFailure = waitUntil("grep -q ^FAIL .test-summary")
	waitForPass    = waitUntil(`grep -q "^2 passed" .test-summary`)
)

func TestAFailureAndItsFixReachTheModelUnasked(t *testing.T) {
	test := func(t *testing.T, r *rig.Rig, targets ...string) {
		setUpShop(r, targets...)
		r.Play([]rig.Step{
			r.Read("cart.js"), r.Edit("cart.js", goodLine, badLine), waitForFailure,
			waitUntil(`grep -q "^1 passed, 1 failed" .test-summary`), // the whole run finds it again
			r.Edit("cart.js", badLine, goodLine), waitForPass, r.Read("cart.test.js"),
		})
		requests := r.Prompt("change something")
		wantRequests(t, requests, 8)
		wantCount(t, requests[1], wrongTotal, 0)
		for _, request := range requests[3:] {
			wantCount(t, request, wrongTotal, 1)
		}
		wantCount(t, requests[4], fixedLine, 0)
		wantCount(t, requests[6], fixedLine, 1)
		wantCount(t, requests[7], fixedLine, 1)
	}
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) { test(t, r, agent) })
	t.Run("copilot with claude's hooks", func(t *testing.T) { test(t, rig.New(t, "copilot"), "claude") })
	t.Run("copilot with both", func(t *testing.T) { test(t, rig.New(t, "copilot"), "claude", "copilot") })
}

func TestAnEditThroughACommandThatFails(t *testing.T) {
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		setUpShop(r, agent)
		r.Play([]rig.Step{
			rig.Shell("echo '" + badLine + "' >cart.js; false"),
			rig.Shell("timeout 100 sh -c 'until grep -q ^FAIL .test-summary; do sleep 0.1; done'; false"),
		})
		wantCount(t, r.Prompt("change something")[2], wrongTotal, 1)
	})
}

// Gemini drops what a hook says after an edit that failed, so the hook must keep it for the next call.
func TestNewsOutlastsAnEditThatFails(t *testing.T) {
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		setUpShop(r, agent)
		r.Play([]rig.Step{
			rig.Do(func() {
				r.Write(map[string]string{"cart.js": badLine + "\n"})
				_, _, _ = r.Try("", "verify", "--quick")
			}, r.Edit("missing.js", "a", "b")),
			r.Read("cart.js"),
		})
		wantCount(t, r.Prompt("change something")[2], wrongTotal, 1)
	})
}

func TestASubagentAndItsParentAreBothTold(t *testing.T) {
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		setUpShop(r, agent)
		r.Play(
			[]rig.Step{rig.Delegate(), r.Read("cart.js"), r.Edit("cart.js", badLine, goodLine)},
			r.Read("cart.js"), r.Edit("cart.js", goodLine, badLine), waitForFailure,
		)
		requests := r.Prompt("have something changed")
		ofSubagent := slices.DeleteFunc(slices.Clone(requests), func(request rig.Request) bool { return !request.FromSubagent })
		if len(ofSubagent) < 4 {
			t.Fatalf("the subagent asked the model %d times", len(ofSubagent))
		}
		wantCount(t, ofSubagent[3], wrongTotal, 1)
		next := ofSubagent[len(ofSubagent)-1].Number // the index of the parent's request after it
		wantCount(t, requests[next], wrongTotal, 1)
		wantCount(t, requests[next+1], wrongTotal, 1)
	})
}

func TestAFailureThatTheModelHasJustReadIsNotRepeated(t *testing.T) {
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		setUpShop(r, agent)
		r.Play([]rig.Step{rig.Shell("echo '" + badLine + "' >cart.js; verify --quick"), r.Read("cart.js")})
		requests := r.Prompt("change something")
		wantCount(t, requests[1], wrongTotal, 1)
		wantCount(t, requests[2], wrongTotal, 1)
	})
}

func TestTheSkillIsListedOnce(t *testing.T) {
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		setUp(r, "", agent, "claude", "codex")
		request := r.Prompt("say ok")[0]
		entry := "prints only what failed"
		if agent == "codex" { // which lists no description
			entry = "verify/SKILL.md"
		}
		wantCount(t, request, entry, 1)
		wantCount(t, request, "Silence about a reported", 0)
	})
}
