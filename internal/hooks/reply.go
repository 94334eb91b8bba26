package hooks

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/reporters"
)

// maxReply stays below the 10,000 at which Claude Code and Codex cut a reply.
const maxReply = 9000

// Reply is what a hook prints to give the agent text: context at a start or a
// prompt, and at a stop the reason for one more turn.
func Reply(agent agents.Agent, event agents.Event, text string) string {
	if text == "" {
		return ""
	}
	for {
		reply := wrap(agent, event, text)
		if len(reply) <= maxReply {
			return reply
		}
		text = shorten(text)
	}
}

// ErrorReply tells why a hook could not work. At a stop it is for the user to
// read, since an error never sends the agent back.
func ErrorReply(agent agents.Agent, event agents.Event, cause error) string {
	line := reporters.ErrorLine(cause)
	if event == agents.Stop && agent.StopReply != nil {
		return encode(map[string]any{"systemMessage": strings.TrimSpace(line)})
	}
	return Reply(agent, event, line)
}

func wrap(agent agents.Agent, event agents.Event, text string) string {
	switch {
	case agent.ContextReply == nil:
		return text
	case event == agents.Stop:
		return encode(agent.StopReply(text))
	default:
		return encode(agent.ContextReply(agent.EventNames[event], text))
	}
}

func encode(value map[string]any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings always encode
	return out.String()
}

const cutNote = "... cut to fit a hook's reply: verify show"

// shorten takes a line from the largest summary, so that every kind keeps its
// counts and its first failures.
func shorten(text string) string {
	blocks := strings.Split(strings.TrimSuffix(text, "\n"), "\n\n")
	largest := slices.Index(blocks, slices.MaxFunc(blocks, func(a, b string) int { return len(a) - len(b) }))
	lines := slices.DeleteFunc(strings.Split(blocks[largest], "\n"), func(line string) bool { return strings.HasPrefix(line, "... ") })
	for _, tag := range []string{"OK   ", "SKIP ", "  | ", "FAIL ", "ERR  ", "WARN "} {
		for i, line := range slices.Backward(lines) {
			if strings.HasPrefix(line, tag) {
				blocks[largest] = strings.Join(append(slices.Delete(lines, i, i+1), cutNote), "\n")
				return strings.Join(blocks, "\n\n") + "\n"
			}
		}
	}
	return strings.ToValidUTF8(text[:len(text)/2], "") // it is no summary
}
