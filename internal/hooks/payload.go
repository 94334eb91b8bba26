package hooks

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"time"

	"github.com/tidwall/gjson"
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
	// Dir is the agent's working directory.
	Dir string
	// Forced means that a stop hook forced this turn, and Unforced that none did.
	// Both are false if the payload does not say.
	Forced, Unforced bool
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
	value := gjson.ParseBytes(raw)
	forced := value.Get("stop_hook_active")
	id := cmp.Or(value.Get("session_id").String(), value.Get("sessionId").String(), value.Get("conversation_id").String())
	return Payload{Conversation: id, Dir: value.Get("cwd").Str, Forced: forced.Bool(), Unforced: forced.Type == gjson.False}
}
