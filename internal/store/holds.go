package store

import (
	"os"
	"path/filepath"
	"time"
)

const (
	holdsFolder = "holds"
	// holdMaxAge ends a hold that nothing has released, as when the user refused the command.
	holdMaxAge = 2 * time.Minute
)

// Hold notes that an agent is running a command beside which no background run should start.
func (s Store) Hold(agent string) error {
	dir, err := s.Prepare(holdsFolder)
	if err != nil {
		return err
	}
	return s.replace(filepath.Join(dir, filepath.Base(agent)), nil, 0o600)
}

// ReleaseHold ends the agent's hold, if it has one.
func (s Store) ReleaseHold(agent string) {
	os.Remove(filepath.Join(s.Dir(), holdsFolder, filepath.Base(agent)))
}

// IsHeld reports whether any agent has a hold.
func (s Store) IsHeld() bool {
	dir := filepath.Join(s.Dir(), holdsFolder)
	removeOlder(dir, "", holdMaxAge)
	holds, _ := os.ReadDir(dir)
	return len(holds) > 0
}
