package hooks

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/store"
)

// conversation is what the hooks remember between an agent's calls.
type conversation struct {
	// Baseline is nil until a start or a prompt has recorded it.
	Baseline baseline `json:"before"`
	// Snapshot and Commit identify the project's files and HEAD when the baseline was made.
	Snapshot string `json:"snapshot,omitempty"`
	Commit   string `json:"commit,omitempty"`
	// BadConfig is set if the configuration could not be used when the user's turn began.
	BadConfig bool `json:"unusable,omitempty"`
	// Shown identifies the state that the agent was last given.
	Shown string `json:"shown,omitempty"`
	// LastClean is the fingerprint at the last stop that found nothing new.
	LastClean string `json:"cleared,omitempty"`
	// Blocked are the fingerprints for which the agent was sent back.
	Blocked []string `json:"blocked,omitempty"`
	// ForcedTurns counts how often it was sent back in a row. SentBack is set if
	// the last stop sent it back.
	ForcedTurns int  `json:"row,omitempty"`
	SentBack    bool `json:"sent_back,omitempty"`
}

// Key names the record of an agent's conversation. Calls without an id share one.
func Key(agent agents.Agent, payload Payload) string {
	return digest.Short(agent.Name, payload.Conversation)
}

// loadConversation returns an empty record if the stored one is missing or damaged.
func loadConversation(root, key string) (c conversation) {
	if json.Unmarshal(store.At(root).Conversation(key), &c) != nil {
		return conversation{}
	}
	return c
}

// updateConversation applies change to a conversation's record, and saves it if it differs.
// A background run edits the record too, without a lock, so change must be quick.
func updateConversation(root, key string, change func(*conversation)) error {
	c := loadConversation(root, key)
	stored := c
	stored.Baseline, stored.Blocked = maps.Clone(c.Baseline), slices.Clone(c.Blocked)
	if change(&c); reflect.DeepEqual(c, stored) {
		return nil
	}
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if err := store.At(root).SaveConversation(key, data); err != nil {
		return fmt.Errorf("cannot write to %s: %w", store.DirName, err)
	}
	return nil
}

// Forget makes the next prompt repeat the state. Call it when a reply may not have reached the agent.
func Forget(root, key string) {
	_ = updateConversation(root, key, func(c *conversation) { c.Shown = "" }) // if it cannot be written, Shown was not saved either
}
