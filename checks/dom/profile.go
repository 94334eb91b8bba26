package dom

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
	profilePrefix = "verify-browser-"
	profileLock   = "verify.lock"
	// profileData is made once the lock is held.
	profileData = "data"
)

// profile is a browser's folder. It is locked for as long as its run lives.
type profile struct {
	dir  string
	lock *flock.Flock
}

func newProfile() (profile, error) {
	dir, err := os.MkdirTemp("", profilePrefix)
	if err != nil {
		return profile{}, err
	}
	p := profile{dir, flock.New(filepath.Join(dir, profileLock))}
	if err = p.lock.Lock(); err == nil {
		err = os.Mkdir(p.data(), 0o700)
	}
	if err != nil {
		p.remove()
	}
	return p, err
}

func (p profile) data() string {
	return filepath.Join(p.dir, profileData)
}

func (p profile) remove() {
	_ = p.lock.Close()
	_ = os.RemoveAll(p.dir) // the next run sweeps what stays
}

// sweepProfiles removes the profiles of runs that were killed.
func sweepProfiles() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), profilePrefix) {
			continue
		}
		dir := filepath.Join(os.TempDir(), entry.Name())
		if p := (profile{dir, flock.New(filepath.Join(dir, profileLock))}); !p.isBeingMade() {
			if free, _ := p.lock.TryLock(); free {
				p.remove()
			}
		}
	}
}

// isBeingMade reports whether a live run may be about to take the lock.
func (p profile) isBeingMade() bool {
	_, err := os.Stat(p.data())
	info, _ := os.Stat(p.dir)
	return errors.Is(err, fs.ErrNotExist) && info != nil && time.Since(info.ModTime()) < time.Minute
}
