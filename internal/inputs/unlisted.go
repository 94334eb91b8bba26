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

// A larger ignored directory is assumed to hold data or packages, and is skipped unless a glob names it.
const maxIgnoredDirFiles = 1000

// groupByBase groups the including globs by the file or directory that they start from.
func groupByBase(lists [][]string) map[string]patterns {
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

// outsideBases returns the bases that are outside the root but in its repository, so that one git call
// lists them too.
func outsideBases(root string, groups map[string]patterns) []string {
	top := git.FindWorkTree(root)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(groups)), func(base string) bool {
		if !isOutside(base) {
			return true
		}
		fromTop, err := filepath.Rel(top, filepath.Join(root, base))
		return err != nil || !filepath.IsLocal(fromTop)
	})
}

// addUnlisted adds the files that the globs match but git does not list.
func (s *scanner) addUnlisted(ctx context.Context, groups map[string]patterns, built []string, files []file) []file {
	var namedFiles, ignoredFiles []string
	for base, globs := range groups {
		switch {
		case base == "." || hasSources(files, base):
			ignoredFiles = append(ignoredFiles, s.ignoredMatches(ctx, base, globs, files)...)
		case slices.Contains(built, base) && !s.containsRoot(base):
			ignoredFiles = append(ignoredFiles, s.listIgnoredDir(ctx, base)...)
		default:
			namedFiles = append(namedFiles, s.listNamed(ctx, base)...)
		}
	}
	isKnown := func(name string) bool { return has(files, name) }
	files = merge(files, s.resolve(ctx, slices.DeleteFunc(namedFiles, isKnown), originNamed))
	return merge(files, s.resolve(ctx, slices.DeleteFunc(ignoredFiles, isKnown), originIgnored))
}

func (s *scanner) containsRoot(dir string) bool {
	below, err := filepath.Rel(filepath.Join(s.root, dir), s.root)
	return err == nil && filepath.IsLocal(below)
}

// hasSources reports whether a sorted list has a file in dir. Placeholders such as .gitkeep and README
// do not count.
func hasSources(sorted []file, dir string) bool {
	return slices.ContainsFunc(withPrefix(sorted, dir+"/"), func(f file) bool {
		base := path.Base(f.name)
		return base[0] != '.' && !strings.HasPrefix(base, "README")
	})
}

// listNamed lists a base that git does not: an ignored file or directory, or another project.
func (s *scanner) listNamed(ctx context.Context, base string) []string {
	location := filepath.Join(s.root, base)
	if info, err := os.Stat(location); err != nil || !info.IsDir() {
		return []string{base}
	}
	if isOutside(base) {
		names := s.listAt(ctx, base, maxFiles)
		if path.Base(base) == ".." { // this includes the root, whose files must keep their usual names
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

// listAt lists another directory as git sees it. The names are relative to the root.
func (s *scanner) listAt(ctx context.Context, dir string, limit int) []string {
	location, _ := filepath.EvalSymlinks(filepath.Join(s.root, dir))
	names, _, err := list(ctx, location, limit)
	if err != nil {
		s.listErr = err
	}
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names
}

// ignoredMatches finds the ignored files that the globs match in a source directory. It skips outputs
// such as dist and *.log, unless a glob names them literally.
func (s *scanner) ignoredMatches(ctx context.Context, base string, globs patterns, files []file) []string {
	// A broad glob such as **/*.ts means only the project's own files, if it matches any.
	globs = slices.DeleteFunc(slices.Clone(globs), func(p pattern) bool {
		return p.isBroad() && slices.ContainsFunc(files, func(f file) bool { return p.match(f.name) })
	})
	depth, literals := 0, map[string]bool{}
	for _, p := range globs {
		for part := range strings.SplitSeq(p.glob, "/") {
			literals[strings.TrimPrefix(part, "*")] = true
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
		count, subdirs := children(prefix, below)
		for _, subdir := range subdirs {
			search(subdir, withPrefix(below, subdir))
		}
		for _, entry := range s.unlistedEntries(prefix, below, count+len(subdirs)) {
			switch name := prefix + entry.Name(); {
			case isOutput(entry.Name()) && !literals[entry.Name()] && !literals[path.Ext(name)], isOutside(name) && s.containsRoot(name):
			case entry.IsDir():
				found = append(found, s.listIgnoredDir(ctx, name)...)
			default:
				found = append(found, name)
			}
		}
	}
	prefix := strings.TrimPrefix(base+"/", "./")
	search(prefix, withPrefix(files, prefix))
	return slices.DeleteFunc(found, func(name string) bool { return !globs.match(name) })
}

func (s *scanner) listIgnoredDir(ctx context.Context, dir string) []string {
	w := walker{root: s.root, limit: maxIgnoredDirFiles, skips: isOutput}
	if w.walk(ctx, dir, nil); len(w.names) > w.limit {
		return nil
	}
	return w.names
}
