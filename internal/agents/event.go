package agents

import "time"

// Event is a point in a conversation, named as in `verify hook EVENT`.
type Event string

// The events that verify has hooks for.
const (
	Start  Event = "start"
	Prompt Event = "prompt"
	Stop   Event = "stop"
)

// Events lists the events in the order in which they happen.
func Events() []Event {
	return []Event{Start, Prompt, Stop}
}

// Timeout is how long an agent waits for the hook. It is not configurable, because
// Codex revokes its approval of an entry that changes (openai/codex#46210).
func (e Event) Timeout() time.Duration {
	if e == Stop {
		return 10 * time.Minute
	}
	return time.Minute
}
