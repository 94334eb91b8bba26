package loop

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"
)

// usage is what an agent says that it spent. Input includes Cached.
type usage struct {
	Input   int64   `json:"input_tokens"`
	Cached  int64   `json:"cached_tokens"`
	Output  int64   `json:"output_tokens"`
	Dollars float64 `json:"cost_usd,omitempty"`
}

func (u *usage) add(more usage) {
	u.Input += more.Input
	u.Cached += more.Cached
	u.Output += more.Output
	u.Dollars += more.Dollars
}

func (u usage) String() string {
	if u == (usage{}) {
		return ""
	}
	text := fmt.Sprintf("%d tokens in", u.Input)
	if u.Cached > 0 {
		text += fmt.Sprintf(" (%d cached)", u.Cached)
	}
	text += fmt.Sprintf(", %d out", u.Output)
	if u.Dollars > 0 {
		text += fmt.Sprintf(", $%.3f", u.Dollars)
	}
	return text
}

// usageOf reads one JSON value of an agent's output.
func usageOf(event gjson.Result) (u usage) {
	sum := func(paths ...string) (n int64) {
		for _, path := range paths {
			for _, value := range event.Get(path).Array() {
				n += value.Int()
			}
		}
		return n
	}
	switch kind := event.Get("type").Str; {
	case event.IsArray(): // claude --output-format json --verbose
		for _, element := range event.Array() {
			if element.IsObject() {
				u.add(usageOf(element))
			}
		}
	case event.Get("usage.input_tokens").Exists(): // claude and codex; only codex counts cached tokens in input_tokens
		u.Input = sum("usage.input_tokens", "usage.cache_creation_input_tokens", "usage.cache_read_input_tokens")
		u.Cached = sum("usage.cache_read_input_tokens", "usage.cached_input_tokens")
		u.Output, u.Dollars = sum("usage.output_tokens"), event.Get("total_cost_usd").Float()
	case kind == "result": // gemini --output-format stream-json
		u = usage{Input: sum("stats.input_tokens"), Cached: sum("stats.cached"), Output: sum("stats.output_tokens")}
	case kind == "step_finish": // opencode
		u.Input = sum("part.tokens.input", "part.tokens.cache.read", "part.tokens.cache.write")
		u.Cached = sum("part.tokens.cache.read")
		u.Output, u.Dollars = sum("part.tokens.output", "part.tokens.reasoning"), event.Get("part.cost").Float()
	case event.Get("stats.models").Exists(): // gemini --output-format json
		const each = "stats.models.@values.#.tokens."
		u = usage{Input: sum(each + "prompt"), Cached: sum(each + "cached"), Output: sum(each+"candidates", each+"thoughts")}
	}
	return u
}

// reportedError returns the error message in an agent's last line of JSON output.
func reportedError(line string) string {
	if !gjson.Valid(line) {
		return ""
	}
	return cmp.Or(gjson.Get(line, "result").Str, gjson.Get(line, "error.message").Str, gjson.Get(line, "errors.0").Str)
}

// maxEvent bounds the memory for one JSON value. A longer one is skipped.
const maxEvent = 32 << 20

// usageMeter adds up the figures in an agent's output: JSON values, each on one
// line or indented between a line "{" and a line "}", among any other text.
type usageMeter struct {
	sum usage
	// line is the unfinished line, and block the unfinished indented value.
	line, block []byte
}

func (m *usageMeter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if len(m.line) < maxEvent {
			m.line = append(m.line, part...)
		}
		if bytes.HasSuffix(part, []byte("\n")) {
			m.endLine()
		}
	}
	return len(p), nil
}

func (m *usageMeter) endLine() {
	line := bytes.TrimRight(m.line, "\r\n")
	m.line = m.line[:0]
	switch {
	case string(line) == "{":
		m.block = append(m.block[:0], line...)
	case len(m.block) > 0 && string(line) == "}":
		m.read(append(m.block, line...))
		m.block = m.block[:0]
	case len(m.block) > 0 && bytes.HasPrefix(line, []byte(" ")):
		if len(m.block) < maxEvent {
			m.block = append(m.block, line...)
		}
	default:
		m.read(line)
	}
}

func (m *usageMeter) read(value []byte) {
	if bytes.Contains(value, []byte("tokens")) && gjson.ValidBytes(value) {
		m.sum.add(usageOf(gjson.ParseBytes(value)))
	}
}

// total reads the unfinished last line, and returns the sum.
func (m *usageMeter) total() usage {
	m.endLine()
	return m.sum
}
