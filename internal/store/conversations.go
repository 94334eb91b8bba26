package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	conversationsFolder = "conversations"
	keptConversations   = 100
)

func (s Store) conversationPath(key string) string {
	return filepath.Join(s.Dir(), conversationsFolder, filepath.Base(key)+".json")
}

// Conversation returns what the hooks saved of an agent's conversation, if anything.
func (s Store) Conversation(key string) []byte {
	data, _ := os.ReadFile(s.conversationPath(key))
	return data
}

// SaveConversation replaces that record, and drops those longest unchanged.
func (s Store) SaveConversation(key string, data []byte) error {
	dir, err := s.Prepare(conversationsFolder)
	if err != nil {
		return err
	}
	defer keepNewest(dir, keptConversations)
	return s.replace(s.conversationPath(key), data, 0o600)
}

func keepNewest(dir string, n int) {
	entries, _ := os.ReadDir(dir)
	if len(entries) <= n {
		return
	}
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos[min(len(infos), n):] {
		os.Remove(filepath.Join(dir, info.Name()))
	}
}
