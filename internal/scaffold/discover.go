package scaffold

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
	// foreign folders hold other people's code, or what a tool wrote.
	foreign = []string{"node_modules", "vendor", "third_party", "venv", "site-packages", "__pycache__", "testdata"}
	// samples may hold a manifest, but no project that anyone wants checked.
	samples = []string{
		"example", "examples", "sample", "samples", "fixtures", "template", "templates",
		"test", "tests", "spec", "target", "build", "dist", "tmp", "public", "static",
	}
)

// ownFiles drops foreign code, names that a configuration cannot spell, and
// sub-projects that have a configuration of their own.
func ownFiles(files []string) []string {
	configured := map[string]bool{}
	for _, file := range files {
		if dir, found := strings.CutSuffix(file, "/checks.toml"); found {
			configured[dir] = true
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			name := path.Base(dir)
			if configured[dir] || slices.Contains(foreign, name) || name[0] == '.' && name != ".github" && name != ".config" {
				return true
			}
		}
		return !utf8.ValidString(file) || strings.ContainsFunc(file, unicode.IsControl)
	})
	slices.Sort(files)
	return slices.Compact(files)
}

// folders finds the stack's projects, outermost first, and gives each its files.
func (s stack) folders(ctx context.Context, root string, files []string) []*folder {
	byDir := map[string]*folder{}
	for _, file := range files {
		if dir := parent(file); matchesAny(s.manifests, path.Base(file)) && mayHoldProject(dir) {
			byDir[dir] = &folder{ctx: ctx, root: root, dir: dir, all: files}
		}
	}
	if len(byDir) == 0 && slices.ContainsFunc(files, func(file string) bool { return matchesAny(s.sources, file) }) {
		byDir[""] = &folder{ctx: ctx, root: root, all: files}
	}
	around := func(name string) *folder {
		for name != "" {
			if name = parent(name); byDir[name] != nil {
				return byDir[name]
			}
		}
		return nil
	}
	for _, file := range files {
		if f := around(file); f != nil {
			f.files = append(f.files, strings.TrimPrefix(file, f.dir+"/"))
		}
	}
	var folders []*folder
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		byDir[dir].outer = around(dir)
		folders = append(folders, byDir[dir])
	}
	return folders
}

func mayHoldProject(dir string) bool {
	return strings.Count(dir, "/") < maxDepth && !isSample(dir)
}

func isSample(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return slices.Contains(samples, name) || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
	})
}
