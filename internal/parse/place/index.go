package place

import (
	"io/fs"
	"path"
	"strings"

	"github.com/tidwall/gjson"
)

const maxIndexed = 200_000

// fileIndex finds the project's files by base name. It is built on first use, and is empty if fs is nil.
type fileIndex struct {
	fs       fs.FS
	byName   map[string][]string
	packages map[string]string
	// generated caches IsGenerated.
	generated map[string]bool
}

// closest returns the file whose path ends in name and whose directory shares the longest suffix with
// scope. In a tie it returns preferred, or else "".
func (x *fileIndex) closest(name, scope, preferred string) string {
	best, bestScore, tied := "", -1, false
	for _, candidate := range x.withBase(path.Base(name)) {
		if !strings.HasSuffix("/"+candidate, "/"+name) {
			continue
		}
		score := 2 * commonSuffix(path.Dir(candidate), scope)
		if candidate == preferred {
			score++
		}
		if score >= bestScore {
			best, bestScore, tied = candidate, score, score == bestScore
		}
	}
	if tied {
		return ""
	}
	return best
}

func commonSuffix(a, b string) (dirs int) {
	for a != "." && b != "." && b != "" && path.Base(a) == path.Base(b) {
		a, b, dirs = path.Dir(a), path.Dir(b), dirs+1
	}
	return dirs
}

func (x *fileIndex) withBase(base string) []string {
	if x.byName != nil || x.fs == nil {
		return x.byName[base]
	}
	x.byName = map[string][]string{}
	seen := 0
	_ = fs.WalkDir(x.fs, ".", func(name string, entry fs.DirEntry, _ error) error { // skip unreadable directories
		switch seen++; {
		case entry == nil || seen > maxIndexed:
			return fs.SkipAll
		case !entry.IsDir():
			x.byName[entry.Name()] = append(x.byName[entry.Name()], name)
		case name != "." && (entry.Name()[0] == '.' || entry.Name() == "target" || IsLibrary(name+"/")):
			return fs.SkipDir
		}
		return nil
	})
	return x.byName[base]
}

func (x *fileIndex) packageName(manifest string) string {
	if _, known := x.packages[manifest]; !known && x.fs != nil {
		s, _ := fs.ReadFile(x.fs, manifest) // an unreadable file has no name
		x.packages[manifest] = gjson.GetBytes(s, "name").Str
	}
	return x.packages[manifest]
}
