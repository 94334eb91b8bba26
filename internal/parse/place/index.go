package place

import (
	"io/fs"
	"path"
	"strings"

	"github.com/tidwall/gjson"
)

// maxIndexed bounds the search for a file that a tool names without its folder.
const maxIndexed = 200_000

// fileIndex answers which files the project has. Without a file system it knows none.
type fileIndex struct {
	fs     fs.FS
	byName map[string][]string
	// packages holds the name in each package.json that was read.
	packages map[string]string
}

// closest finds the one file whose path ends in name and whose folder ends most
// like scope. The file at here wins a tie.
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
	_ = fs.WalkDir(x.fs, ".", func(name string, entry fs.DirEntry, _ error) error { // an unreadable folder has no files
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
	name, known := x.packages[manifest]
	if known || x.fs == nil {
		return name
	}
	if x.packages == nil {
		x.packages = map[string]string{}
	}
	s, _ := fs.ReadFile(x.fs, manifest) // an unreadable one names nothing
	x.packages[manifest] = gjson.GetBytes(s, "name").Str
	return x.packages[manifest]
}
