package store

import "path/filepath"

const committedFile = "committed.json"

// Committed says what a configuration was in a commit, so that a hook need not ask git again.
type Committed struct {
	// Config is the configuration's path, and TextID that of its text in Commit.
	Config string `json:"config"`
	Commit string `json:"commit"`
	TextID string `json:"text"`
}

// Committed returns what was last saved.
func (s Store) Committed() Committed {
	return readJSON[Committed](filepath.Join(s.Dir(), committedFile))
}

// SaveCommitted may fail, which only makes the next hook slower.
func (s Store) SaveCommitted(c Committed) {
	_ = s.writeJSON(filepath.Join(s.Dir(), committedFile), c)
}
