package store

import (
	"fmt"
	"path/filepath"

	"github.com/verify/verify/internal/atomicfile"
	"github.com/verify/verify/internal/digest"
)

const committedFile = "committed"

// Committed says what a configuration was in a commit, so that a hook need not ask git again.
type Committed struct {
	Commit string
	// TextID is that of its text.
	TextID string
}

// Committed returns what was last saved for the configuration at a path, or else the zero value.
func (s Store) Committed(config string) (c Committed) {
	data, _ := atomicfile.Read(filepath.Join(s.Dir(), committedFile))
	if _, err := fmt.Sscanf(string(data), digest.Of(config)+" %s %s end", &c.Commit, &c.TextID); err != nil {
		return Committed{}
	}
	return c
}

// SaveCommitted may fail, which only makes the next hook slower.
func (s Store) SaveCommitted(config string, c Committed) {
	_ = s.replace(filepath.Join(s.Dir(), committedFile), fmt.Appendln(nil, digest.Of(config), c.Commit, c.TextID, "end"), 0o600)
}
