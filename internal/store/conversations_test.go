package store

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyTheNewestConversationsAreKept(t *testing.T) {
	s := At(t.TempDir())
	for i := range keptConversations + 5 {
		key, when := fmt.Sprint(i), time.Now().Add(time.Duration(i-1000)*time.Minute)
		if err := s.SaveConversation(key, []byte(key)); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(s.conversationPath(key), when, when); err != nil {
			t.Fatal(err)
		}
	}
	entries, _ := os.ReadDir(filepath.Join(s.Dir(), conversationsFolder))
	if len(entries) != keptConversations || s.Conversation("4") != nil || string(s.Conversation("5")) != "5" {
		t.Errorf("kept %d, of which the fifth and sixth are %q and %q", len(entries), s.Conversation("4"), s.Conversation("5"))
	}
}
