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
