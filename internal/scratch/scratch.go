// Package scratch makes temporary folders. If their process is killed, a later run removes them.
package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockName = "verify.lock"
	// dataName is created only once the lock is held.
	dataName = "data"
)

// Folder is a temporary folder, locked until it is removed or its process exits.
type Folder struct {
	// Dir is absolute, and holds the lock and Data.
	Dir  string
	lock *flock.Flock
}

func folderAt(dir string) Folder {
	return Folder{dir, flock.New(filepath.Join(dir, lockName))}
}

// New makes a folder whose name starts with the prefix.
func New(prefix string) (Folder, error) {
	parent, _ := filepath.Abs(os.TempDir())
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return Folder{}, err
	}
	f := folderAt(dir)
	// TMPDIR may be inside the project, where the folder must not count as an input. A full disk leaves it empty anyway.
	_ = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
	if err = f.lock.Lock(); err == nil {
		err = os.Mkdir(f.Data(), 0o700)
	}
	if err != nil {
		f.Remove()
	}
	return f, err
}

// NewRunFolder makes the folder that a run's servers and commands share. Other users may pass through
// its parent, so that root can hand Data to the user of a database.
func NewRunFolder() (Folder, error) {
	const prefix = "verify-run-"
	RemoveAbandoned(prefix)
	f, err := New(prefix)
	if err == nil {
		_ = os.Chmod(f.Dir, 0o711) // only that use depends on it
	}
	return f, err
}

// Data returns the subfolder for the caller's files.
func (f Folder) Data() string {
	return filepath.Join(f.Dir, dataName)
}

// Remove unlocks and deletes the folder. It does nothing for the zero Folder.
func (f Folder) Remove() {
	if f.lock != nil {
		_ = f.lock.Close()
		_ = os.RemoveAll(f.Dir) // RemoveAbandoned removes any leftovers
	}
}

// RemoveAbandoned removes the folders with this prefix that killed processes left behind.
func RemoveAbandoned(prefix string) {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if f := folderAt(filepath.Join(os.TempDir(), entry.Name())); !f.isBeingCreated() {
			if free, _ := f.lock.TryLock(); free {
				f.Remove()
			}
		}
	}
}

// isBeingCreated reports whether another process may be about to take the lock.
func (f Folder) isBeingCreated() bool {
	_, err := os.Stat(f.Data())
	info, _ := os.Stat(f.Dir)
	return errors.Is(err, fs.ErrNotExist) && info != nil && time.Since(info.ModTime()) < time.Minute
}
