package store

import (
	"crypto/sha1"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/verify/verify/internal/atomicfile"
)

const (
	textsFolder  = "texts"
	keptTexts    = 24
	baselineFile = "baseline.json"
)

// TextID is the id that git would give the text.
func TextID(text string) string {
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(text))
	_, _ = io.WriteString(hash, text) // a hash never fails
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func (s Store) textPath(id string) string {
	return filepath.Join(s.Dir(), textsFolder, filepath.Base(id))
}

// KeepText stores a version of checks.baseline or checks.toml under its TextID, so that a hook or a loop can go by it later.
func (s Store) KeepText(text string) (id string) {
	if id = TextID(text); !s.HasText(id) {
		if dir, err := s.Prepare(textsFolder); err == nil && s.replace(s.textPath(id), []byte(text), 0o600) == nil {
			atomicfile.KeepNewest(dir, keptTexts)
		}
	}
	return id
}

// HasText reports whether a text is stored, and keeps it from being deleted as the oldest.
func (s Store) HasText(id string) bool {
	now := time.Now()
	return os.Chtimes(s.textPath(id), now, now) == nil
}

// Text returns a stored text, or "" if it is gone or damaged.
func (s Store) Text(id string) string {
	data, _ := atomicfile.Read(s.textPath(id))
	if text := string(data); TextID(text) == id {
		return text
	}
	os.Remove(s.textPath(id))
	return ""
}

// MarkOnce returns true the first time that it is called with a name.
func (s Store) MarkOnce(name string) bool {
	file, err := os.OpenFile(filepath.Join(s.Dir(), name), os.O_CREATE|os.O_EXCL, 0o600)
	return err == nil && file.Close() == nil
}

// Baseline is what is known of the working checks.baseline, so that a hook need not read it.
type Baseline struct {
	Stamp string `json:"stamp"`
	ID    string `json:"id"`
	// Growth is the warning that it lists more than the one in Commit.
	Commit string `json:"commit,omitempty"`
	Growth string `json:"growth,omitempty"`
}

// Baseline returns what was last saved.
func (s Store) Baseline() Baseline {
	return readJSON[Baseline](filepath.Join(s.Dir(), baselineFile))
}

// SaveBaseline may fail, which only makes the next call slower.
func (s Store) SaveBaseline(b Baseline) {
	_ = s.writeJSON(filepath.Join(s.Dir(), baselineFile), b)
}
