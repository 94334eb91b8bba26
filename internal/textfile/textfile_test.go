package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTextIsTheSameHoweverItWasSaved(t *testing.T) {
	for name, saved := range map[string]string{
		"plain":         "é\nb\n",
		"Notepad":       "\ufeffé\r\nb\r\n",
		"PowerShell":    "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\r\x00\n\x00",
		"big-endian":    "\xfe\xff\x00\xe9\x00\n\x00b\x00\n",
		"returns alone": "é\rb\r",
	} {
		if text, err := Decode([]byte(saved)); text != "é\nb\n" || err != nil {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
}

func TestAFilePastTheLimitIsRefusedByName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.md")
	if err := os.WriteFile(path, make([]byte, 2048), 0o644); err != nil {
		t.Fatal(err)
	}
	if text, err := Read(path, 2048); len(text) != 2048 || err != nil {
		t.Errorf("at the limit: %d bytes, %v", len(text), err)
	}
	if _, err := Read(path, 1024); err == nil || !strings.Contains(err.Error(), "notes.md is larger than the limit of 1 KiB") {
		t.Errorf("past the limit: %v", err)
	}
}
