// Package store keeps what verify writes in a project: the dotfiles, and the
// results, logs and locks in .verify/. All of it can be made again, so a damaged
// file counts as absent. A user's own file with one of these names is never read,
// changed or removed.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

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

// Dir is the absolute path of .verify/. If the user has a file or folder of
// that name, Dir returns a path at which every read and write fails.
func (s Store) Dir() string {
	if s.DirConflict() != nil {
		return filepath.Join(os.DevNull, DirName)
	}
	return filepath.Join(s.root, DirName)
}

// DirConflict is an error when .verify is the user's own file, link or folder.
func (s Store) DirConflict() error {
	dir := filepath.Join(s.root, DirName)
	if info, err := os.Lstat(dir); err == nil && (!info.IsDir() || !isOurFolder(dir)) {
		return notOursError(info)
	}
	return nil
}

func notOursError(info fs.FileInfo) error {
	what := "file"
	if info.IsDir() {
		what = "folder"
	} else if info.Mode()&fs.ModeSymlink != 0 {
		what = "link"
	}
	return fmt.Errorf("%s is a %s that verify did not make; rename it", info.Name(), what)
}

const ignoreAll = "*\n"

func hiddenFromGit(dir string) bool {
	text, _ := atomicfile.Read(filepath.Join(dir, ".gitignore"))
	return string(text) == ignoreAll
}

// isOurFolder recognises .verify/ by its .gitignore or, if that is lost, by its contents.
func isOurFolder(dir string) bool {
	if hiddenFromGit(dir) {
		return true
	}
	entries, _ := os.ReadDir(dir)
	inUse := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) != ".log" })
	ours, _ := doublestar.Glob(os.DirFS(dir), "{locks,hashes,progress.json,results/tests.json,.tmp-*}")
	return !inUse || len(ours) > 0 || hiddenFromGit(dir) // another run may have made it just now
}

// Prepare makes .verify/, hidden from git, and the named folder in it, which it returns.
func (s Store) Prepare(folder string) (string, error) {
	if err := s.DirConflict(); err != nil {
		return filepath.Join(s.Dir(), folder), err
	}
	top := filepath.Join(s.root, DirName)
	err := os.Mkdir(top, 0o755) // not the root too, which may have been deleted under a background run
	if errors.Is(err, fs.ErrExist) {
		err = nil
	}
	if err == nil && !hiddenFromGit(top) {
		err = s.replace(filepath.Join(top, ".gitignore"), []byte(ignoreAll), 0o644)
	}
	if err == nil && folder != "" {
		err = makeFolder(filepath.Join(top, folder))
	}
	return filepath.Join(top, folder), err
}

// makeFolder replaces a file or link that is in the way. Old files get deleted from
// these folders, and through a link that could hit the user's files.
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

// replace writes a file in .verify/. If that fails it removes the file and tries
// again, so that outdated content never stays.
func (s Store) replace(path string, data []byte, perm os.FileMode) error {
	err := atomicfile.WriteWithTempDir(s.Dir(), path, data, perm)
	if err != nil && os.RemoveAll(path) == nil {
		err = atomicfile.WriteWithTempDir(s.Dir(), path, data, perm)
	}
	return err
}
