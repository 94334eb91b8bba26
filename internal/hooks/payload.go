package hooks

import (
	"bufio"
	"encoding/json"
	"io"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// Some harnesses leave standard input open and write nothing to it.
	payloadWait = time.Second
	maxPayload  = 64 << 20
)

// Payload is what verify uses of the JSON that an agent gives a hook.
type Payload struct {
	// Conversation is the agent's id for it, if any.
	Conversation string
	// Dir is the agent's working folder.
	Dir string
	// Forced is set on a stop that ends a turn which a hook asked for.
	Forced bool
	// Unforced is set when the agent says that the turn was none such.
	Unforced bool
}

// ReadPayload reads one JSON value, without waiting for the input's end.
// Anything else, or nothing in time, is an empty payload.
func ReadPayload(input io.Reader) Payload {
	read := make(chan Payload, 1)
	go func() { read <- decodePayload(input) }()
	select {
	case payload := <-read:
		return payload
	case <-time.After(payloadWait):
		return Payload{}
	}
}

func decodePayload(input io.Reader) Payload {
	const byteOrderMark = "\ufeff" // which PowerShell puts before what it pipes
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
	payload := Payload{Dir: value.Get("cwd").Str, Forced: forced.Bool(), Unforced: forced.Type == gjson.False}
	for _, key := range []string{"session_id", "sessionId", "conversation_id"} {
		if payload.Conversation == "" {
			payload.Conversation = value.Get(key).String()
		}
	}
	return payload
}
