package agents

import "time"

// Event is a point in a conversation, named as in `verify hook EVENT`.
type Event string

// The events that verify has hooks for.
const (
	Start  Event = "start"
	Prompt Event = "prompt"
	// Shell comes before a shell command, and Edit after any tool call.
	Shell Event = "shell"
	Edit  Event = "edit"
	Stop  Event = "stop"
)

// Events lists the events in the order in which they happen.
func Events() []Event {
	return []Event{Start, Prompt, Shell, Edit, Stop}
}

// Tool describes the tool call that an event is about.
type Tool struct {
	Name   string
	Failed bool
}

// Timeout is how long an agent waits for the hook. It is not configurable, because
// Codex revokes its approval of an entry that changes (openai/codex#46210).
func (e Event) Timeout() time.Duration {
	if e == Stop {
		return 10 * time.Minute
	}
	return time.Minute
}
