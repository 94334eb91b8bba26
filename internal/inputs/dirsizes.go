package inputs

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// folderSizes remembers how many entries each folder had, by its stamp, so that
// one whose entries are all listed need not be read. The number stands in mode.
type folderSizes struct {
	path    string
	known   map[string]file
	changed bool
}

func loadFolderSizes(stateDir string) *folderSizes {
	sizes := &folderSizes{known: map[string]file{}}
	if stateDir != "" {
		sizes.path = filepath.Join(stateDir, "folders")
	}
	stored, _ := readFiles(sizes.path)
	for _, f := range stored {
		sizes.known[f.name] = f
	}
	return sizes
}

// save drops the folders that are gone.
func (z *folderSizes) save(root string) {
	if z != nil && z.changed && z.path != "" {
		maps.DeleteFunc(z.known, func(name string, _ file) bool { return !exists(filepath.Join(root, name)) })
		_ = writeFiles(z.path, slices.Collect(maps.Values(z.known))) // without it the next scan is only slower
	}
}

// children splits the listed files below a folder: it counts those directly in it, and names its subfolders.
func children(prefix string, below []file) (files int, folders []string) {
	for len(below) > 0 {
		name, _, isNested := strings.Cut(below[0].name[len(prefix):], "/")
		if isNested {
			if name != ".." {
				folders = append(folders, prefix+name+"/")
			}
			below = below[len(withPrefix(below, prefix+name+"/")):]
		} else {
			files, below = files+1, below[1:]
		}
	}
	return files, folders
}

// unlistedEntries gives the entries of a folder that are no listed file and hold none. count is the number of the others.
func (s *scanner) unlistedEntries(prefix string, below []file, count int) []fs.DirEntry {
	if s.folders == nil {
		s.folders = loadFolderSizes(s.stateDir)
	}
	stamps := stamper{root: s.root}
	now := stamps.of(prefix + ".")
	stamps.close()
	if was := s.folders.known[prefix]; was.trusted && was.stamp == now && int(was.mode) == count {
		return nil
	}
	dir, err := os.Open(filepath.Join(s.root, prefix))
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1) // unlike os.ReadDir, it does not sort
	size := file{name: prefix, mode: fs.FileMode(len(entries)), stamp: now, trusted: true}
	if err == nil && s.settled(now) && s.folders.known[prefix] != size {
		s.folders.known[prefix], s.folders.changed = size, true
	}
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return has(below, prefix+entry.Name()) || len(withPrefix(below, prefix+entry.Name()+"/")) > 0
	})
}
