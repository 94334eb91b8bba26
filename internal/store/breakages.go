package store

import (
	"encoding/json"
	"os"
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
func (s Store) Breakages() (all []Breakage) {
	data, _ := os.ReadFile(s.breakagesPath())
	if json.Unmarshal(data, &all) != nil {
		return nil
	}
	return all
}

// AddBreakages records some, and drops the oldest. The caller holds the tests' lock.
func (s Store) AddBreakages(latest []Breakage) error {
	all := slices.Concat(latest, slices.DeleteFunc(s.Breakages(), func(b Breakage) bool { return slices.Contains(latest, b) }))
	data, err := json.Marshal(all[:min(len(all), keptBreakages)])
	if err != nil {
		return err
	}
	return s.replace(s.breakagesPath(), data, 0o600)
}
