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
	// Before is nil until a start or a prompt has recorded it.
	Before baseline `json:"before"`
	// Snapshot identifies the project's files at that time.
	Snapshot string `json:"snapshot,omitempty"`
	// Commit is what HEAD was then.
	Commit string `json:"commit,omitempty"`
	// Unusable is set if the configuration could not be used when the user's turn began.
	Unusable bool `json:"unusable,omitempty"`
	// Shown identifies the state that the agent was last given.
	Shown string `json:"shown,omitempty"`
	// Cleared is the fingerprint at the last stop that found nothing new.
	Cleared string `json:"cleared,omitempty"`
	// Blocked are the fingerprints for which the agent was sent back.
	Blocked []string `json:"blocked,omitempty"`
	// Row counts how often it was sent back in a row, and SentBack is set if
	// the last stop did so.
	Row      int  `json:"row,omitempty"`
	SentBack bool `json:"sent_back,omitempty"`
}

// Key names the record of an agent's conversation. Calls without an id share one.
func Key(agent agents.Agent, payload Payload) string {
	return digest.Short(agent.Name, payload.Conversation)
}

// recall takes a damaged record for none.
func recall(root, key string) (c conversation) {
	if json.Unmarshal(store.At(root).Conversation(key), &c) != nil {
		return conversation{}
	}
	return c
}

// remember lets change edit a conversation's record, and writes only what
// differs. A background run edits it too, so change must be quick.
func remember(root, key string, change func(*conversation)) error {
	c := recall(root, key)
	stored := c
	stored.Before, stored.Blocked = maps.Clone(c.Before), slices.Clone(c.Blocked)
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

// Forget has the next prompt repeat the state, as it must if the agent was not given it.
func Forget(root, key string) {
	_ = remember(root, key, func(c *conversation) { c.Shown = "" }) // a record that cannot be written holds no state either
}
