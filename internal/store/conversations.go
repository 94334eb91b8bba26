package store

import (
	"path/filepath"

	"github.com/verify/verify/internal/atomicfile"
)

const (
	conversationsFolder = "conversations"
	keptConversations   = 300
)

func (s Store) conversationPath(key string) string {
	return filepath.Join(s.Dir(), conversationsFolder, filepath.Base(key)+".json")
}

// Conversation returns what the hooks saved of an agent's conversation, if anything.
func (s Store) Conversation(key string) []byte {
	data, _ := atomicfile.Read(s.conversationPath(key))
	return data
}

// LockConversations keeps other hooks from changing any record until release is called.
func (s Store) LockConversations() (release func()) {
	return s.lockBriefly(conversationsFolder)
}

// SaveConversation replaces a conversation's record, and removes the oldest records.
func (s Store) SaveConversation(key string, data []byte) error {
	dir, err := s.Prepare(conversationsFolder)
	if err != nil {
		return err
	}
	defer atomicfile.KeepNewest(dir, keptConversations)
	return s.replace(s.conversationPath(key), data, 0o600)
}
