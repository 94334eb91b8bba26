//go:build e2e

// Package agents tests verify with the real agent CLIs, against a mock model.
package agents

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/verify/verify/e2e/rig"
)

func TestMain(m *testing.M) {
	rig.Main(m)
}

// The linter reports each line of the file "findings". The long wait is for slow machines.
const findingsConfig = `[hooks]
wait = "30s"

[[lint]]
name = "style"
run = "! grep . findings"
inputs = ["findings"]
`

const (
	oldFinding     = "src/cart.js:3:1: total is 2138, want 2139"
	oldMessage     = "total is 2138, want 2139"
	forcedTurnText = "not recorded when this conversation began"
)

var withStopHooks = []string{"claude", "codex", "gemini", "copilot"}

func eachAgent(t *testing.T, names []string, test func(t *testing.T, r *rig.Rig, agent string)) {
	for _, agent := range names {
		t.Run(agent, func(t *testing.T) { test(t, rig.New(t, agent), agent) })
	}
}

func setUp(r *rig.Rig, findings string, targets ...string) {
	r.Write(map[string]string{"checks.toml": findingsConfig, "findings": findings + "\n"})
	r.Run("", append([]string{"verify", "install"}, targets...)...)
}

// loseVerify makes the hooks name a program that does not exist.
func loseVerify(r *rig.Rig) {
	r.Run("", "sh", "-c", `for file in $(git ls-files -o '.*.js*'); do sed -i.old 's/"verify\([ "]\)/"no-such-program\1/' "$file"; done`)
}

func wantRequests(t *testing.T, requests []rig.Request, n int) {
	t.Helper()
	if len(requests) != n {
		t.Fatalf("the model was asked %d times, want %d", len(requests), n)
	}
}

func wantCount(t *testing.T, request rig.Request, text string, n int) {
	t.Helper()
	if got := strings.Count(request.Text, text); got != n {
		t.Errorf("request %d holds %q %d times, want %d", request.Number, text, got, n)
	}
}

func wantContains(t *testing.T, request rig.Request, text string) {
	t.Helper()
	if !strings.Contains(request.Text, text) {
		t.Errorf("request %d does not hold %q", request.Number, text)
	}
}

func TestAFailingSummaryReachesTheModelOnce(t *testing.T) {
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		setUp(r, oldFinding, agent)
		requests := r.Prompt("say ok")
		wantRequests(t, requests, 1)
		wantCount(t, requests[0], "FAIL style", 1)
		wantCount(t, requests[0], oldMessage, 1)
	})
}

func TestAProjectBelowTheRepositorysRoot(t *testing.T) {
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		r.Dir = filepath.Join(r.Dir, "my web")
		setUp(r, oldFinding, agent)
		wantCount(t, r.Prompt("say ok")[0], oldMessage, 1)
	})
}

func TestANewFailureForcesOneMoreTurn(t *testing.T) {
	eachAgent(t, withStopHooks, func(t *testing.T, r *rig.Rig, agent string) {
		setUp(r, "", agent)
		r.Act = func(request rig.Request) string {
			return map[int]string{1: "echo 'src/tax.js:7:1: rate is undefined' | tr a-z A-Z >findings"}[request.Number]
		}
		requests := r.Prompt("change something")
		wantRequests(t, requests, 3) // the edit, the end of the turn, the forced turn
		wantCount(t, requests[1], forcedTurnText, 0)
		wantContains(t, requests[2], "RATE IS UNDEFINED")
		wantContains(t, requests[2], forcedTurnText)
		wantCount(t, requests[2], "## Orientation", 1)
	})
}

func TestForcedTurnsAreCapped(t *testing.T) {
	eachAgent(t, withStopHooks, func(t *testing.T, r *rig.Rig, agent string) {
		setUp(r, "", agent)
		r.Act = func(request rig.Request) string {
			if request.Number%2 == 0 || request.Number > 20 {
				return ""
			}
			return fmt.Sprintf("echo 'src/tax.js:7:1: attempt %d' >findings", request.Number)
		}
		wantRequests(t, r.Prompt("change something"), 2*(1+3))
	})
}

func TestAnOldFailureForcesNoTurn(t *testing.T) {
	eachAgent(t, withStopHooks, func(t *testing.T, r *rig.Rig, agent string) {
		setUp(r, oldFinding, agent)
		r.Act = func(request rig.Request) string { return map[int]string{1: "echo >>findings"}[request.Number] }
		wantRequests(t, r.Prompt("change something"), 2)
	})
}

func TestAConfigurationThatTheAgentBrokeForcesOneMoreTurn(t *testing.T) {
	eachAgent(t, withStopHooks, func(t *testing.T, r *rig.Rig, agent string) {
		setUp(r, oldFinding, agent)
		r.Act = func(request rig.Request) string {
			return map[int]string{1: "echo '[[oops' >>checks.toml"}[request.Number]
		}
		requests := r.Prompt("change something")
		wantRequests(t, requests, 3)
		wantContains(t, requests[2], "checks.toml:")
	})
}

func TestABadConfigurationReachesTheModel(t *testing.T) {
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		setUp(r, "", agent)
		r.Write(map[string]string{"checks.toml": "[[oops\n"})
		wantContains(t, r.Prompt("say ok")[0], "ERR  verify -- not run: checks.toml")
	})
}

func TestTheLargestStateArrivesWhole(t *testing.T) {
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		config := "[hooks]\nwait = \"30s\"\nprompt = [\"routes\", \"tests\", \"lint\", \"dom\"]\n"
		for i := range 20 {
			long := fmt.Sprintf("%d_%s", i, strings.Repeat("X", 200))
			config += fmt.Sprintf("[[routes]]\npath = \"http://localhost/${UNSET_%s}\"\n[[dom]]\npath = \"http://localhost/${UNSET_%[1]s}\"\n", long)
			config += fmt.Sprintf("[[tests]]\nrun = \"echo error %s; false\"\n[[lint]]\nrun = \"echo error %[1]s; false\"\n", long)
		}
		setUp(r, "", agent)
		r.Write(map[string]string{"checks.toml": config})
		request := r.Prompt("say ok")[0]
		for _, kind := range []string{"Route", "Test", "Lint", "DOM"} {
			wantCount(t, request, "## "+kind+" Verification", 1)
		}
	})
}

func TestCopilotWithClaudesHooks(t *testing.T) {
	for _, targets := range [][]string{{"claude"}, {"claude", "copilot"}} {
		t.Run(strings.Join(targets, "+"), func(t *testing.T) {
			r := rig.New(t, "copilot")
			setUp(r, oldFinding, targets...)
			r.Act = func(request rig.Request) string {
				return map[int]string{1: "echo 'src/tax.js:7:1: rate is undefined' >>findings"}[request.Number]
			}
			requests := r.Prompt("change something")
			wantRequests(t, requests, 3)
			wantCount(t, requests[0], oldMessage, 1)
			wantCount(t, requests[2], forcedTurnText, 1)
		})
	}
}

func TestClaudeKeepsItsProjectAfterACd(t *testing.T) {
	r := rig.New(t, "claude")
	setUp(r, "", "claude")
	r.Write(map[string]string{"example/checks.toml": "lint = [{ run = \"true\" }]\n"})
	r.Act = func(request rig.Request) string {
		return map[int]string{1: "echo 'src/tax.js:7:1: rate is undefined' >findings; cd example"}[request.Number]
	}
	wantRequests(t, r.Prompt("change something"), 3)
}

func TestAResumedConversationGetsTheNewState(t *testing.T) {
	resume := map[string][]string{
		"claude": {"--continue"}, "codex": {"resume", "--last", "-"}, "gemini": {"--resume", "latest"},
		"copilot": {"--continue"}, "opencode": {"--continue"},
	}
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		setUp(r, "", agent)
		r.Prompt("the first prompt")
		r.Write(map[string]string{"findings": oldFinding + "\n"})
		request := r.Prompt("the second prompt", resume[agent]...)[0]
		wantContains(t, request, "the first prompt")
		wantCount(t, request, oldMessage, 1)
	})
}

func TestPromptsAreSentWithoutVerify(t *testing.T) {
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		setUp(r, oldFinding, agent)
		loseVerify(r)
		requests := r.Prompt("say ok")
		wantRequests(t, requests, 1)
		wantCount(t, requests[0], oldMessage, 0)
	})
}
