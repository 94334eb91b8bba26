package loop

import (
	"os"
	"slices"
	"testing"
)

func metered(output string, chunk int) usage {
	var meter usageMeter
	for part := range slices.Chunk([]byte(output), chunk) {
		_, _ = meter.Write(part)
	}
	return meter.total()
}

// The recordings are of the real programs, on a mock model that reports 100 tokens in and 5 out per request.
func TestUsageInRecordings(t *testing.T) {
	for agent, want := range map[string]usage{
		"claude":        {Input: 200, Output: 10, Dollars: 0.001},
		"codex":         {Input: 200, Output: 10},
		"gemini":        {Input: 200, Output: 10},
		"gemini-stream": {Input: 100, Output: 5},
		"opencode":      {Input: 200, Output: 10},
		"copilot":       {},
	} {
		output, err := os.ReadFile("testdata/" + agent + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		for _, chunk := range []int{1, 7, 1 << 16} {
			if got := metered("Loading {\n"+string(output), chunk); got != want {
				t.Errorf("%s in writes of %d bytes: got %+v, want %+v", agent, chunk, got, want)
			}
		}
	}
}

func TestCachedTokensCountOnce(t *testing.T) {
	for _, output := range []string{
		`{"type":"result","usage":{"input_tokens":10,"cache_creation_input_tokens":20,"cache_read_input_tokens":70,"output_tokens":5}}`,
		`[{"type":"assistant","message":{"usage":{"input_tokens":9}}},{"usage":{"input_tokens":30,"cache_read_input_tokens":70,"output_tokens":5}}]`,
		`{"type":"turn.completed","usage":{"input_tokens":100,"cached_input_tokens":70,"output_tokens":5,"reasoning_output_tokens":2}}`,
		`{"stats":{"models":{"a.1":{"tokens":{"prompt":90,"cached":70,"candidates":2,"thoughts":2}},"b":{"tokens":{"prompt":10,"candidates":1}}}}}`,
		`{"type":"step_finish","part":{"tokens":{"input":25,"output":3,"reasoning":2,"cache":{"read":70,"write":5}}}}`,
	} {
		if got := metered(output, 1<<16); got != (usage{Input: 100, Cached: 70, Output: 5}) {
			t.Errorf("got %+v from %s", got, output)
		}
	}
}
