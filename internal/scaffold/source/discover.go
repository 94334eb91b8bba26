package source

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxDepth = 3

var (
	// dependencyDirs hold third-party or generated code.
	dependencyDirs = []string{"node_modules", "vendor", "third_party", "venv", "site-packages", "__pycache__", "testdata"}
	// sampleDirs may hold a manifest, but not of a project that should be checked.
	sampleDirs = []string{
		"example", "examples", "sample", "samples", "fixtures", "template", "templates",
		"test", "tests", "spec", "target", "build", "dist", "tmp", "public", "static",
	}
)

// OwnFiles sorts the files. It drops dependencies, hidden folders, sub-projects with their own
// checks.toml, and names that are not printable UTF-8.
func OwnFiles(files []string) []string {
	configured := map[string]bool{}
	for _, file := range files {
		if dir, found := strings.CutSuffix(file, "/checks.toml"); found {
			configured[dir] = true
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			name := path.Base(dir)
			if configured[dir] || slices.Contains(dependencyDirs, name) || name[0] == '.' && name != ".github" && name != ".config" {
				return true
			}
		}
		return !utf8.ValidString(file) || strings.ContainsFunc(file, unicode.IsControl)
	})
	slices.Sort(files)
	return slices.Compact(files)
}

// Projects finds the folders that hold a manifest, outermost first, and gives each its files. If there
// is none, a file that matches the sources makes the root a project.
func Projects(ctx context.Context, root string, files, manifests, sources []string) []*Folder {
	byDir := map[string]*Folder{}
	for _, file := range files {
		if dir := Parent(file); MatchesAny(manifests, path.Base(file)) && strings.Count(dir, "/") < maxDepth && !IsSample(dir) {
			byDir[dir] = newFolder(ctx, root, dir, files)
		}
	}
	if len(byDir) == 0 && slices.ContainsFunc(files, func(file string) bool { return MatchesAny(sources, file) }) {
		byDir[""] = newFolder(ctx, root, "", files)
	}
	enclosing := func(name string) *Folder {
		for name != "" {
			if name = Parent(name); byDir[name] != nil {
				return byDir[name]
			}
		}
		return nil
	}
	for _, file := range files {
		if f := enclosing(file); f != nil {
			f.files = append(f.files, strings.TrimPrefix(file, f.Dir+"/"))
		}
	}
	var folders []*Folder
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		byDir[dir].Outer = enclosing(dir)
		folders = append(folders, byDir[dir])
	}
	return folders
}

// IsSample reports whether dir lies in a folder of examples, tests or build output.
func IsSample(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return slices.Contains(sampleDirs, name) || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
	})
}
