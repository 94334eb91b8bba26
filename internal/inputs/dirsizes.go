package inputs

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// dirSizes caches each directory's number of entries, valid while its stamp is unchanged. If git lists
// that many, the directory has no ignored entry and need not be read. The number is stored in
// file.mode.
type dirSizes struct {
	path    string
	known   map[string]file
	changed bool
}

func loadDirSizes(stateDir string) *dirSizes {
	sizes := &dirSizes{path: cachePath(stateDir, "folders"), known: map[string]file{}}
	stored, _ := readFiles(sizes.path)
	for _, f := range stored {
		sizes.known[f.name] = f
	}
	return sizes
}

// save writes the cache, without the directories that have been deleted.
func (d *dirSizes) save(root string) {
	if d != nil && d.changed && d.path != "" {
		maps.DeleteFunc(d.known, func(name string, _ file) bool { return !exists(filepath.Join(root, name)) })
		_ = writeFiles(d.path, slices.Collect(maps.Values(d.known))) // without it the next scan is only slower
	}
}

// children counts the listed files directly in a directory, and returns its listed subdirectories.
func children(prefix string, below []file) (files int, subdirs []string) {
	for len(below) > 0 {
		name, _, isNested := strings.Cut(below[0].name[len(prefix):], "/")
		if isNested {
			if name != ".." {
				subdirs = append(subdirs, prefix+name+"/")
			}
			below = below[len(withPrefix(below, prefix+name+"/")):]
		} else {
			files, below = files+1, below[1:]
		}
	}
	return files, subdirs
}

// unlistedEntries returns the entries of a directory that neither are nor contain a listed file. count
// is the number of the other entries.
func (s *scanner) unlistedEntries(prefix string, below []file, count int) []fs.DirEntry {
	if s.dirSizes == nil {
		s.dirSizes = loadDirSizes(s.stateDir)
	}
	stamps := stamper{root: s.root}
	now := stamps.of(prefix + ".")
	stamps.close()
	if was := s.dirSizes.known[prefix]; was.trusted && was.stamp == now && int(was.mode) == count {
		return nil
	}
	dir, err := os.Open(filepath.Join(s.root, prefix))
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1) // unlike os.ReadDir, it does not sort
	size := file{name: prefix, mode: fs.FileMode(len(entries)), stamp: now, trusted: true}
	if err == nil && s.isSettled(now) && s.dirSizes.known[prefix] != size {
		s.dirSizes.known[prefix], s.dirSizes.changed = size, true
	}
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return has(below, prefix+entry.Name()) || len(withPrefix(below, prefix+entry.Name()+"/")) > 0
	})
}
