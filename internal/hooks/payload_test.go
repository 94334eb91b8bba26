package hooks

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/verify/verify/internal/agents"
)

var payloads = map[string]Payload{
	`{"session_id":"a","cwd":"/home/dev/app","hook_event_name":"Stop","stop_hook_active":true}`:    {Conversation: "a", EventName: "Stop", Dir: "/home/dev/app", Forced: true},
	`{"sessionId":"b","timestamp":1798224916445,"stopReason":"end_turn","stop_hook_active":false}`: {Conversation: "b", Unforced: true},
	`{"conversation_id":"c","workspace_roots":["/home/dev/app"]}`:                                  {Conversation: "c", Dir: "/home/dev/app"},
	`{"prompt":"{\"session_id\":\"x\"}","tool_input":{"session_id":"y"}}`:                          {},
	`{"session_id":7,"cwd":[],"stop_hook_active":null} {"session_id":"second"}`:                    {Conversation: "7"},
	"\ufeff" + `{"session_id":"a"}`:                                                                {Conversation: "a"},
	`{"session_id":"cut`:                                                                           {},
	`["session_id"]`:                                                                               {},
	"null":                                                                                         {},
	"":                                                                                             {},
	strings.Repeat("[", 20_000):                                                                    {},
}

func TestPayloads(t *testing.T) {
	for input, want := range payloads {
		if got := decodePayload(strings.NewReader(input)); got != want {
			t.Errorf("%.60s: got %+v, want %+v", input, got, want)
		}
	}
}

// Except for Cursor's, which follow its documentation, these are cut down from what the CLIs sent.
func TestToolPayloads(t *testing.T) {
	bash := agents.Tool{Name: "Bash"}
	for _, c := range []struct {
		agent, input string
		want         Payload
	}{
		{"claude", `{"session_id":"a","agent_id":"b","tool_name":"Bash","tool_input":{"command":"ls"},"tool_response":{"stdout":"out","stderr":"err","interrupted":false}}`,
			Payload{Conversation: "a", Subagent: "b", Tool: bash, Command: "ls", ToolOutput: "out\nerr\n"}},
		{"claude", `{"hook_event_name":"PostToolUseFailure","tool_name":"Bash","error":"Exit code 3\nout","is_interrupt":false}`,
			Payload{EventName: "PostToolUseFailure", Tool: agents.Tool{Name: "Bash", Failed: true}, ToolOutput: "Exit code 3\nout\n"}},
		{"claude", `{"tool_name":"Edit","tool_response":{"originalFile":"one\n","structuredPatch":[{"lines":["-one","+two"]}]}}`,
			Payload{Tool: agents.Tool{Name: "Edit"}}},
		{"codex", `{"tool_name":"Bash","tool_input":{"command":"ls"},"tool_response":"out\n"}`, Payload{Tool: bash, Command: "ls", ToolOutput: "out\n"}},
		{"gemini", `{"tool_name":"replace","tool_response":{"llmContent":"not found","returnDisplay":"Error","error":{"message":"not found"}}}`,
			Payload{Tool: agents.Tool{Name: "replace", Failed: true}, ToolOutput: "not found\n"}},
		{"gemini", `{"tool_name":"invoke_agent","tool_response":{"llmContent":[{"text":"finished"}],"returnDisplay":{"recentActivity":[{"content":"FAIL a"}]}}}`,
			Payload{Tool: agents.Tool{Name: "invoke_agent"}, ToolOutput: "finished\n"}},
		{"copilot", `{"sessionId":"b","agentId":"b","toolName":"bash","toolArgs":{"command":"ls"},"toolResult":{"resultType":"success","textResultForLlm":"out"}}`,
			Payload{Conversation: "b", Tool: agents.Tool{Name: "bash"}, Command: "ls", ToolOutput: "out\n"}},
		{"copilot", `{"session_id":"b","agent_id":"b","tool_name":"Bash","tool_result":{"result_type":"success","text_result_for_llm":"out"}}`,
			Payload{Conversation: "b", Tool: bash, ToolOutput: "out\n"}},
		{"copilot", `{"sessionId":"a","source":"new","initialPrompt":"go"}`, Payload{Conversation: "a", WithPrompt: true}},
		{"cursor", `{"tool_name":"Shell","tool_input":{"command":"ls"},"tool_output":"{\"exitCode\":0,\"stdout\":\"a\\nb\"}","cwd":"","workspace_roots":["/app"]}`,
			Payload{Dir: "/app", Tool: agents.Tool{Name: "Shell"}, Command: "ls", ToolOutput: "a\nb\n"}},
		{"cursor", `{"status":"completed","loop_count":0}`, Payload{Unforced: true}},
		{"cursor", `{"status":"aborted","loop_count":2}`, Payload{Forced: true, Aborted: true}},
		{"cursor", `{"status":"error"}`, Payload{Aborted: true}},
	} {
		if got := decodePayload(strings.NewReader(c.input)); got != c.want {
			t.Errorf("%s, %s:\ngot  %+v\nwant %+v", c.agent, c.input, got, c.want)
		}
	}
}

func TestGeminisLostReplies(t *testing.T) {
	for _, agent := range agents.All() {
		isGemini := agent.Name == "gemini"
		for tool, want := range map[agents.Tool][2]bool{
			{Name: "replace"}:               {},
			{Name: "replace", Failed: true}: {isGemini, false},
			{Name: "complete_task"}:         {isGemini, false},
			{Name: "invoke_agent"}:          {false, isGemini},
		} {
			if got := [2]bool{Unheard(agent, agents.Edit, Payload{Tool: tool}), MustRepeat(agent, Payload{Tool: tool})}; got != want {
				t.Errorf("%s after %+v: unheard and repeated are %v", agent.Name, tool, got)
			}
		}
	}
}

func TestAPayloadWithALongPrompt(t *testing.T) {
	input := `{"prompt":"` + strings.Repeat("log line ", 200_000) + `","session_id":"a"}`
	if got := decodePayload(strings.NewReader(input)); got.Conversation != "a" {
		t.Errorf("got %+v", got)
	}
}

func TestInputThatStaysOpenTimesOut(t *testing.T) {
	reader, writer := io.Pipe()
	defer writer.Close()
	if got := ReadPayload(reader); got != (Payload{}) {
		t.Errorf("got %+v", got)
	}
}

// Any input gives a key that is a safe file name, and the same payload however it is split.
func FuzzPayload(f *testing.F) {
	for input := range payloads {
		f.Add(input, uint(5))
	}
	f.Add(`{"session_id":"../../x\u0000"}`, uint(17))
	plainName := regexp.MustCompile(`^[0-9a-f]{16}$`)
	f.Fuzz(func(t *testing.T, input string, cut uint) {
		payload := decodePayload(strings.NewReader(input))
		if key := Key(agents.Agent{}, payload); !plainName.MatchString(key) {
			t.Errorf("the key is %q", key)
		}
		cut %= uint(len(input) + 1)
		if got := decodePayload(io.MultiReader(strings.NewReader(input[:cut]), strings.NewReader(input[cut:]))); got != payload {
			t.Errorf("in two pieces: got %+v, want %+v", got, payload)
		}
	})
}
