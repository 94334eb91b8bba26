package hooks

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/prompt"
	"github.com/verify/verify/internal/testenv"
)

// delivered extracts the text that the agent reads from a reply.
func delivered(t *rapid.T, agent agents.Agent, reply string) string {
	if agent.ContextReply == nil {
		return reply
	}
	if !gjson.Valid(reply) {
		t.Fatalf("no JSON: %s", reply)
	}
	texts := gjson.GetMany(reply, "reason", "followup_message", "additionalContext", "additional_context", "hookSpecificOutput.additionalContext")
	return slices.MaxFunc(texts, func(a, b gjson.Result) int { return len(a.Str) - len(b.Str) }).Str
}

func TestEveryReplyFitsAndKeepsEachKindsVerdict(t *testing.T) {
	testenv.FixSeed(t)
	cut := 0
	rapid.Check(t, func(t *rapid.T) {
		filler := strings.Repeat(rapid.SampledFrom([]string{"x", `"`, `\`, "<", "é", "\u2028"}).Draw(t, "filler"), rapid.IntRange(1, 400).Draw(t, "width"))
		var results []checks.Result
		for i := range 4 * rapid.IntRange(1, 25).Draw(t, "failures") {
			failure := checks.Failure{Name: fmt.Sprint(i), Message: fmt.Sprint(i, filler), Detail: []string{filler, filler}}
			results = append(results, checks.Result{Name: fmt.Sprint(i), Kind: checks.Kinds()[i%4], Status: checks.Fail, Failures: []checks.Failure{failure}})
		}
		agent, event := rapid.SampledFrom(agents.All()).Draw(t, "agent"), rapid.SampledFrom(agents.Events()).Draw(t, "event")
		if Unheard(agent, event, Payload{}) || event == agents.Edit {
			return
		}
		state := prompt.Briefing(results)
		reply := Reply(agent, event, Payload{}, state)
		text := delivered(t, agent, reply)
		if len(reply) > maxReply {
			t.Fatalf("%d bytes", len(reply))
		}
		if text != state {
			if cut++; !strings.Contains(text, cutNote) || len(formatReply(agent, event, Payload{}, state)) <= maxReply {
				t.Fatalf("cut needlessly or without a note:\n%s", text)
			}
		}
		for _, summary := range strings.Split(text, " Verification (")[1:] {
			if !strings.Contains(summary, " failed (of ") || !strings.Contains(summary, "\nFAIL ") {
				t.Fatalf("a summary lost its verdict:\n%s", text)
			}
		}
		if strings.Count(text, " Verification (") != len(checks.Kinds()) {
			t.Fatalf("a kind is missing:\n%s", text)
		}
	})
	if cut == 0 {
		t.Error("no state was large enough to be cut")
	}
}

func TestAnErrorIsOneLineAndNeverBlocks(t *testing.T) {
	cause := errors.New("first\nFAIL \x1b[31msecond" + strings.Repeat("x", 20_000))
	for _, agent := range append(agents.All(), agents.Agent{}) {
		for _, event := range agents.Events() {
			reply := ErrorReply(agent, event, Payload{}, cause)
			if Unheard(agent, event, Payload{}) {
				if reply != "" {
					t.Errorf("%s %s: %.200s", agent.Name, event, reply)
				}
			} else if !strings.Contains(reply, "ERR  verify -- not run: first; FAIL second") || strings.Count(reply, "\n") != 1 ||
				strings.Contains(reply, "decision") || strings.Contains(reply, "followup_message") || len(reply) > maxReply {
				t.Errorf("%s %s: %.200s", agent.Name, event, reply)
			}
		}
	}
}

func TestAReplyNamesTheEventThatWasSent(t *testing.T) {
	claude, _ := agents.Find("claude")
	for sent, want := range map[string]string{"PostToolUseFailure": "PostToolUseFailure", "PostToolUse": "PostToolUse", "": "PostToolUse", "PostToolBatch": "PostToolBatch"} {
		reply := Reply(claude, agents.Edit, Payload{EventName: sent}, "news")
		if got := gjson.Get(reply, "hookSpecificOutput.hookEventName").Str; got != want {
			t.Errorf("after %q: %s", sent, reply)
		}
	}
}

func TestTheLimitAfterAnEditHoldsForTheEncodedReply(t *testing.T) {
	news := "## Lint Verification (10:00:00)\n0 passed, 1 failed (of 1 linters)\nFAIL style -- 9 errors\n" + strings.Repeat("  | "+strings.Repeat(`"\`, 45)+"\n", 9)
	if reply := Reply(agents.All()[0], agents.Edit, Payload{}, news); len(reply) > 1200 || !strings.Contains(reply, "FAIL style") {
		t.Errorf("%d bytes: %s", len(reply), reply)
	}
}
