package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// IsDotfile reports whether name is the name of any kind's summary.
func IsDotfile(name string) bool {
	return strings.HasPrefix(name, ".") && slices.ContainsFunc(checks.Kinds(), func(kind checks.Kind) bool { return dotfiles[kind] == name })
}

func (s Store) dotfilePath(kind checks.Kind) string {
	return filepath.Join(s.root, Dotfile(kind))
}

// markersFolder has an empty file for each dotfile that verify has written. Such a
// dotfile stays ours even if an agent overwrites it with text of its own.
const markersFolder = "dotfiles"

func (s Store) wasWritten(kind checks.Kind) bool {
	_, err := os.Lstat(filepath.Join(s.Dir(), markersFolder, string(kind)))
	return err == nil
}

// DotfileConflict is an error when a file, link or folder of the user's has the name of a kind's summary.
func (s Store) DotfileConflict(kind checks.Kind) error {
	info, err := os.Lstat(s.dotfilePath(kind))
	if err != nil || isSummary(s.dotfilePath(kind)) {
		return nil //nolint:nilerr // nothing is there
	}
	if info.Mode().IsRegular() && (info.Size() == 0 || s.wasWritten(kind)) {
		return nil
	}
	return notOursError(info)
}

// isSummary follows links, so that a link to another project's summary is replaced too.
func isSummary(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 32))
	return strings.HasPrefix(string(start), "## ") && strings.Contains(string(start), " Verification (")
}

// HasDotfile reports whether a summary of the kind has been written.
func (s Store) HasDotfile(kind checks.Kind) bool {
	_, err := os.Lstat(s.dotfilePath(kind))
	return err == nil && s.DotfileConflict(kind) == nil
}

// ReadDotfile returns a kind's summary, which is empty if there is none.
func (s Store) ReadDotfile(kind checks.Kind) string {
	if info, err := os.Lstat(s.dotfilePath(kind)); err != nil || !info.Mode().IsRegular() || s.DotfileConflict(kind) != nil {
		return ""
	}
	summary, _ := atomicfile.Read(s.dotfilePath(kind))
	return string(summary)
}

// WriteDotfile replaces a kind's summary. If it cannot, as on a full disk, it
// removes the old one, which may be green.
func (s Store) WriteDotfile(kind checks.Kind, summary string) error {
	if err := s.DotfileConflict(kind); err != nil {
		return err
	}
	// The temporary file goes where no fingerprint or git status sees it.
	dir, err := s.Prepare("")
	if err != nil {
		dir = s.root
	}
	if err := atomicfile.WriteWithTempDir(dir, s.dotfilePath(kind), []byte(summary), 0o644); err != nil {
		os.Remove(s.dotfilePath(kind))
		return err
	}
	if !s.wasWritten(kind) {
		dir, _ := s.Prepare(markersFolder)
		_ = s.replace(filepath.Join(dir, string(kind)), nil, 0o644) // without it, the heading still identifies the summary
	}
	return nil
}

// RemoveDotfile removes a kind's summary, if there is one.
func (s Store) RemoveDotfile(kind checks.Kind) error {
	if !s.HasDotfile(kind) {
		return nil
	}
	os.Remove(filepath.Join(s.Dir(), markersFolder, string(kind)))
	if err := os.Remove(s.dotfilePath(kind)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
