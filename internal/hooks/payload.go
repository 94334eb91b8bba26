package hooks

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/agents"
)

const (
	// payloadTimeout is for callers that leave stdin open and write nothing.
	payloadTimeout = time.Second
	maxPayload     = 64 << 20
)

// Payload holds the fields that verify uses from the JSON that an agent sends a hook.
type Payload struct {
	// Conversation is the agent's session id, if any.
	Conversation string
	// Subagent tells a subagent from its parent, whose Conversation it has. It is empty in the parent.
	Subagent string
	// EventName is the agent's own name for the event, if it gives one.
	EventName string
	// Dir is the agent's working directory.
	Dir string
	// Forced means that a stop hook forced this turn, and Unforced that none did.
	// Both are false if the payload does not say.
	Forced, Unforced bool
	// WithPrompt marks a start that runs beside the first prompt's hook, as in Copilot CLI 1.0.102.
	WithPrompt bool
	// Aborted means that the user or an error ended the turn, so it must not be continued.
	Aborted bool

	Tool agents.Tool
	// Command is what the shell tool runs.
	Command string
	// ToolOutput is the text of the tool's result or error.
	ToolOutput string
}

// ReadPayload reads one JSON value without waiting for EOF. Invalid JSON or a timeout gives an empty Payload.
func ReadPayload(input io.Reader) Payload {
	read := make(chan Payload, 1)
	go func() { read <- decodePayload(input) }()
	select {
	case payload := <-read:
		return payload
	case <-time.After(payloadTimeout):
		return Payload{}
	}
}

func decodePayload(input io.Reader) Payload {
	const byteOrderMark = "\ufeff" // PowerShell adds one to piped text
	buffered := bufio.NewReader(io.LimitReader(input, maxPayload))
	if first, _, err := buffered.ReadRune(); err == nil && string(first) != byteOrderMark {
		_ = buffered.UnreadRune()
	}
	var raw json.RawMessage
	if json.NewDecoder(buffered).Decode(&raw) != nil {
		return Payload{}
	}
	return payloadOf(gjson.ParseBytes(raw).Map())
}

// payloadOf accepts the keys of all agents, because no key has two meanings.
func payloadOf(fields map[string]gjson.Result) Payload {
	first := func(keys ...string) gjson.Result {
		for _, key := range keys {
			if fields[key].Type != gjson.Null && fields[key].Raw != `""` {
				return fields[key]
			}
		}
		return gjson.Result{}
	}
	forced, status := first("stop_hook_active", "loop_count"), fields["status"].Str
	result, failure := decoded(first("tool_response", "toolResult", "tool_result", "tool_output")), first("error", "error_message")
	conversation, subagent := first("session_id", "sessionId", "conversation_id").String(), fields["agent_id"].String()
	if subagent == conversation { // Copilot's subagents have conversations of their own
		subagent = ""
	}
	var output strings.Builder
	writeStrings(&output, shownToModel(result), maxDepth)
	writeStrings(&output, failure, maxDepth)
	return Payload{
		Conversation: conversation,
		Subagent:     subagent,
		EventName:    fields["hook_event_name"].Str,
		Dir:          cmp.Or(fields["cwd"].Str, fields["workspace_roots"].Get("0").Str),
		Forced:       forced.Bool(),
		Unforced:     forced.Exists() && !forced.Bool(),
		WithPrompt:   first("initialPrompt", "initial_prompt").Exists(),
		Aborted:      status == "aborted" || status == "error",
		Tool:         agents.Tool{Name: first("tool_name", "toolName").Str, Failed: failure.Exists() || result.Get("error").Type != gjson.Null},
		Command:      decoded(first("tool_input", "toolArgs")).Get("command").Str,
		ToolOutput:   output.String(),
	}
}

// decoded returns the object that Cursor and some versions of Copilot send as a string, or else the value.
func decoded(value gjson.Result) gjson.Result {
	if strings.HasPrefix(value.Str, "{") && json.Valid([]byte(value.Str)) {
		return gjson.Parse(value.Str)
	}
	return value
}

// shownToModel leaves out the parts of a tool's result that only the user sees.
func shownToModel(result gjson.Result) gjson.Result {
	if result.Get("structuredPatch").Exists() { // Claude Code's edits carry the whole file
		return gjson.Result{}
	}
	if text := result.Get("[llmContent,textResultForLlm,text_result_for_llm].0"); text.Exists() {
		return text
	}
	return result
}

// maxDepth keeps the time linear, since each level scans what it holds again.
const maxDepth = 4

// writeStrings writes each string in a value on a new line.
func writeStrings(out *strings.Builder, value gjson.Result, depth int) {
	if value.Str != "" {
		out.WriteString(strings.TrimSuffix(value.Str, "\n") + "\n")
	} else if value.Type == gjson.JSON && depth > 0 {
		for _, inner := range value.ForEach {
			writeStrings(out, inner, depth-1)
		}
	}
}
