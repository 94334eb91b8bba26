package hooks

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/reporters"
)

// maxReply is below the 10,000 at which Claude Code 2.1.358 and Codex 0.177.3 cut a reply.
// An edit's reply may come after every tool call, so it is much smaller.
const maxReply, maxEditReply = 9000, 1200

// Reply formats text for the agent: at a stop as the reason for another turn, and
// else as context. It is empty if the model would not get it.
func Reply(agent agents.Agent, event agents.Event, p Payload, text string) string {
	if text == "" || Unheard(agent, event, p) {
		return ""
	}
	limit := maxReply
	if event == agents.Edit {
		limit = maxEditReply
	}
	for {
		reply := formatReply(agent, event, p, text)
		if len(reply) <= limit {
			return reply
		}
		text = shorten(text)
	}
}

// ErrorReply reports that a hook failed. At a stop it is shown to the user, because an error must not force a turn.
func ErrorReply(agent agents.Agent, event agents.Event, p Payload, cause error) string {
	line := reporters.ErrorLine(cause)
	if event == agents.Stop && agent.StopReply != nil && !p.Aborted {
		return encodeReply(map[string]any{"systemMessage": strings.TrimSpace(line)})
	}
	return Reply(agent, event, p, line)
}

func formatReply(agent agents.Agent, event agents.Event, p Payload, text string) string {
	switch {
	case agent.ContextReply == nil:
		return text
	case event == agents.Stop:
		return encodeReply(agent.StopReply(text))
	default:
		return encodeReply(agent.ContextReply(eventName(agent.EventNames[event], p), text))
	}
}

// eventName picks the name to answer under. Claude Code rejects a reply that names another
// event than it sent, so where it has several for one of ours, the payload decides.
func eventName(names []string, p Payload) string {
	if len(names) == 0 || len(names) > 1 && p.EventName != "" {
		return p.EventName
	}
	return names[0]
}

func encodeReply(value map[string]any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings always encode
	return out.String()
}

const cutNote = "... cut to fit a hook's reply: verify show"

// shorten removes a line from the largest summary, so that every kind keeps its counts and first failures.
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
	return strings.ToValidUTF8(text[:len(text)/2], "") // not a summary
}
