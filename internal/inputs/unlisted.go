package inputs

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/git"
)

// An ignored folder with more files than this holds data or packages, unless a glob names it.
const maxIgnoredFolder = 1000

// byBase groups the globs that include files by the file or folder that they start from.
func byBase(lists [][]string) map[string]patterns {
	groups := map[string]patterns{}
	for _, globs := range lists {
		for _, p := range compile(globs) {
			if base := p.base(); !p.excludes && p.glob != "**" && !slices.Contains(groups[base], p) {
				groups[base] = append(groups[base], p)
			}
		}
	}
	return groups
}

// inRepository gives the bases outside the root that one call of git can list along with it.
func inRepository(root string, groups map[string]patterns) []string {
	top := git.NearestTree(root)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(groups)), func(base string) bool {
		if !isOutside(base) {
			return true
		}
		fromTop, err := filepath.Rel(top, filepath.Join(root, base))
		return err != nil || !filepath.IsLocal(fromTop)
	})
}

// beyond adds the files that the globs reach although git does not list them.
func (s *scanner) beyond(ctx context.Context, groups map[string]patterns, built []string, files []file) []file {
	var outright, incidental []string
	for base, globs := range groups {
		switch {
		case base == "." || holds(files, base):
			incidental = append(incidental, s.ignoredMatches(ctx, base, globs, files)...)
		case slices.Contains(built, base) && !s.holdsRoot(base):
			incidental = append(incidental, s.ignoredFolder(ctx, base)...)
		default:
			outright = append(outright, s.everythingAt(ctx, base)...)
		}
	}
	isKnown := func(name string) bool { return has(files, name) }
	files = merge(files, s.resolve(ctx, slices.DeleteFunc(outright, isKnown), named))
	return merge(files, s.resolve(ctx, slices.DeleteFunc(incidental, isKnown), ignored))
}

func (s *scanner) holdsRoot(dir string) bool {
	below, err := filepath.Rel(filepath.Join(s.root, dir), s.root)
	return err == nil && filepath.IsLocal(below)
}

// holds reports whether a sorted list has a file in the folder dir. One such as
// .gitkeep, which stands in for an ignored folder's content, does not count.
func holds(sorted []file, dir string) bool {
	return slices.ContainsFunc(withPrefix(sorted, dir+"/"), func(f file) bool {
		base := path.Base(f.name)
		return base[0] != '.' && !strings.HasPrefix(base, "README")
	})
}

// everythingAt lists an ignored file or folder, or another project.
func (s *scanner) everythingAt(ctx context.Context, base string) []string {
	location := filepath.Join(s.root, base)
	if info, err := os.Stat(location); err != nil || !info.IsDir() {
		return []string{base}
	}
	if isOutside(base) {
		names := s.listAt(ctx, base, maxFiles)
		if path.Base(base) == ".." { // the root is among them, and its files keep their usual names
			for i, name := range names {
				name, _ = filepath.Rel(s.root, filepath.Join(s.root, name))
				names[i] = filepath.ToSlash(name)
			}
		}
		return names
	}
	w := walker{root: s.root, limit: maxFiles}
	w.walk(ctx, base, nil)
	return w.names
}

// listAt lists another folder as git sees it, and names the files from the root.
func (s *scanner) listAt(ctx context.Context, dir string, limit int) []string {
	location, _ := filepath.EvalSymlinks(filepath.Join(s.root, dir))
	names, err := list(ctx, location, limit)
	if err != nil {
		s.unlisted = err
	}
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names
}

// ignoredMatches finds the ignored files that globs match in a folder of sources.
// It passes over outputs such as dist and logs, unless a glob spells them out.
func (s *scanner) ignoredMatches(ctx context.Context, base string, globs patterns, files []file) []string {
	// A broad glob means the project's own files of a type, as long as there are any.
	globs = slices.DeleteFunc(slices.Clone(globs), func(p pattern) bool {
		return p.isBroad() && slices.ContainsFunc(files, func(f file) bool { return p.match(f.name) })
	})
	depth, spelled := 0, map[string]bool{}
	for _, p := range globs {
		for part := range strings.SplitSeq(p.glob, "/") {
			spelled[strings.TrimPrefix(part, "*")] = true
		}
		if depth = max(depth, strings.Count(p.glob, "/")+1); strings.Contains(p.glob, "**") || p.base() == p.glob {
			depth = maxFiles
		}
	}
	var found []string
	var search func(prefix string, below []file)
	search = func(prefix string, below []file) {
		if strings.Count(prefix, "/") >= depth || ctx.Err() != nil {
			return
		}
		count, folders := children(prefix, below)
		for _, folder := range folders {
			search(folder, withPrefix(below, folder))
		}
		for _, entry := range s.unlistedEntries(prefix, below, count+len(folders)) {
			switch name := prefix + entry.Name(); {
			case isOutput(entry.Name()) && !spelled[entry.Name()] && !spelled[path.Ext(name)], isOutside(name) && s.holdsRoot(name):
			case entry.IsDir():
				found = append(found, s.ignoredFolder(ctx, name)...)
			default:
				found = append(found, name)
			}
		}
	}
	prefix := strings.TrimPrefix(base+"/", "./")
	search(prefix, withPrefix(files, prefix))
	return slices.DeleteFunc(found, func(name string) bool { return !globs.match(name) })
}

func (s *scanner) ignoredFolder(ctx context.Context, dir string) []string {
	w := walker{root: s.root, limit: maxIgnoredFolder, skips: isOutput}
	if w.walk(ctx, dir, nil); len(w.names) > w.limit {
		return nil
	}
	return w.names
}
