package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/atomicfile"
)

var dotfiles = map[checks.Kind]string{
	checks.Routes: ".route-summary",
	checks.Tests:  ".test-summary",
	checks.Lint:   ".lint-summary",
	checks.DOM:    ".dom-summary",
}

// Dotfile is the name of a kind's summary in the project's root.
func Dotfile(kind checks.Kind) string {
	return dotfiles[kind]
}

func (s Store) dotfilePath(kind checks.Kind) string {
	return filepath.Join(s.root, Dotfile(kind))
}

// HasDotfile reports whether a summary of the kind has been written.
func (s Store) HasDotfile(kind checks.Kind) bool {
	_, err := os.Lstat(s.dotfilePath(kind))
	return err == nil
}

// ReadDotfile returns a kind's summary, which is empty if there is none.
func (s Store) ReadDotfile(kind checks.Kind) string {
	if info, err := os.Lstat(s.dotfilePath(kind)); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	summary, _ := os.ReadFile(s.dotfilePath(kind))
	return string(summary)
}

// WriteDotfile replaces a kind's summary. If it cannot, as on a full disk, it
// removes the old one, which may be green.
func (s Store) WriteDotfile(kind checks.Kind, summary string) error {
	path := s.dotfilePath(kind)
	// The temporary file goes where no fingerprint or git status sees it.
	dir, err := s.Prepare("")
	if err != nil {
		dir = s.root
	}
	if err := atomicfile.WriteVia(dir, path, []byte(summary), 0o644); err != nil {
		os.Remove(path)
		return err
	}
	return nil
}

// RemoveDotfile removes a kind's summary, if there is one.
func (s Store) RemoveDotfile(kind checks.Kind) error {
	if err := os.Remove(s.dotfilePath(kind)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
