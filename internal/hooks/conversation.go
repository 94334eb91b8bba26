package hooks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/store"
)

// conversation is what the hooks remember between an agent's calls.
type conversation struct {
	// Baseline identifies the checks.baseline by which its results are judged: the one that there was when it Began.
	Baseline string    `json:"known,omitempty"`
	Began    time.Time `json:"began,omitzero"`
	Turn     turn      `json:"turn,omitzero"`
	// AtStart is nil until a start or a prompt has recorded it.
	AtStart checksAtStart `json:"before"`
	// Snapshot and Commit identify the project's files and HEAD at that time.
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

// updateRecord applies change to a stored record, and saves it if it then differs. Other hooks wait meanwhile.
func updateRecord[T any](root, key string, change func(*T)) error {
	files := store.At(root)
	defer files.LockConversations()()
	var record, empty T
	stored := files.Conversation(key)
	if json.Unmarshal(stored, &record) != nil {
		record = empty
		stored, _ = json.Marshal(empty) // an empty record need not be saved
	}
	change(&record)
	data, err := json.Marshal(record)
	if err != nil || bytes.Equal(data, stored) {
		return err
	}
	if err := files.SaveConversation(key, data); err != nil {
		return fmt.Errorf("cannot write to %s: %w", store.DirName, err)
	}
	return nil
}

// Forget makes the next prompt repeat the state. Call it when a reply may not have reached the agent.
func Forget(root, key string) {
	_ = updateRecord(root, key, func(c *conversation) { c.Shown = "" }) // if it cannot be written, Shown was not saved either
}
