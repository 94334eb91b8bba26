package store

import (
	"path/filepath"
	"slices"
)

// Breakage says that a test file failed after a change to a file.
type Breakage struct {
	File string `json:"file"`
	Test string `json:"test"`
}

const keptBreakages = 5000

func (s Store) breakagesPath() string {
	return filepath.Join(s.Dir(), "breakages.json")
}

// Breakages returns the recorded ones, the newest first.
func (s Store) Breakages() []Breakage {
	return readJSON[[]Breakage](s.breakagesPath())
}

// AddBreakages records some, and drops the oldest. The caller holds the tests' lock.
func (s Store) AddBreakages(latest []Breakage) error {
	all := slices.Concat(latest, slices.DeleteFunc(s.Breakages(), func(b Breakage) bool { return slices.Contains(latest, b) }))
	return s.writeJSON(s.breakagesPath(), all[:min(len(all), keptBreakages)])
}
