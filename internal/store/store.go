// Package store keeps what verify writes in a project: the dotfiles, and the
// results, logs and locks in .verify/. All of it can be made again, so whatever
// is damaged counts as absent.
package store

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/verify/verify/internal/atomicfile"
)

// DirName is the folder, in the project's root, that holds verify's state.
const DirName = ".verify"

// Store is one project's state. Readers need no lock.
type Store struct {
	root string
}

// At returns the store of the project at root, and touches nothing.
func At(root string) Store {
	return Store{root: root}
}

// Dir is the absolute path of .verify/.
func (s Store) Dir() string {
	return filepath.Join(s.root, DirName)
}

// Prepare makes .verify/, hidden from git, and the named folder in it, which it returns.
func (s Store) Prepare(folder string) (string, error) {
	dir := filepath.Join(s.Dir(), folder)
	if err := errors.Join(makeFolder(s.Dir()), makeFolder(dir)); err != nil {
		return dir, err
	}
	const everything = "*\n"
	ignore := filepath.Join(s.Dir(), ".gitignore")
	if text, _ := os.ReadFile(ignore); string(text) == everything {
		return dir, nil
	}
	return dir, s.replace(ignore, []byte(everything), 0o644)
}

// makeFolder clears away a file or link that has the folder's name, since
// what is pruned there must be ours.
func makeFolder(dir string) error {
	info, err := os.Lstat(dir)
	if err == nil && info.IsDir() {
		return nil
	}
	if err == nil {
		os.Remove(dir)
	}
	return os.MkdirAll(dir, 0o755)
}

// replace writes a file of .verify/, or else removes it: no content is better
// than an outdated one.
func (s Store) replace(path string, data []byte, perm os.FileMode) error {
	err := atomicfile.WriteVia(s.Dir(), path, data, perm)
	if err != nil && os.RemoveAll(path) == nil {
		err = atomicfile.WriteVia(s.Dir(), path, data, perm)
	}
	return err
}
