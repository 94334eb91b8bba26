package focus

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/verify/verify/internal/lazyre"
)

var (
	usualTestName = lazyre.New(`(?:^test[_-].*|^tests?|[._-](?:test|spec|cy)s?|_SUITE|(?:^Test[A-Z].*)|[a-z\d](?:Tests?|Spec|IT))\.\w+$|\.(?:t|bats|feature)$`)
	// onlyTests matches the files that are tests because of their folder.
	onlyTests = lazyre.New(`(?:^|/)(?:__tests__/.*\.[cm]?[jt]sx?|test/[^/]*\.[cm]?js|tests/[^/]*\.rs)$`)
)

const sourceExtensions = ".go .js .jsx .cjs .mjs .ts .tsx .cts .mts .py .rb .rs .java .kt .scala .groovy .cs .fs .php .swift .dart .ex .exs .erl " +
	".c .cc .cpp .cxx .m .hs .ml .clj .lua .pl .r .R .jl .zig .sh .t .bats .feature"

// IsUsualTestName is for a runner that is not known.
func IsUsualTestName(file string) bool {
	return !isOutside(file) && (usualTestName().MatchString(path.Base(file)) || onlyTests().MatchString(file)) &&
		inList(sourceExtensions, path.Ext(file)) && !inFolder(file, "testdata fixtures __fixtures__ node_modules vendor") &&
		!inList("test_helper.rb test_helper.exs", path.Base(file))
}

// inFolder reports whether any folder of a path has a name that the space-separated patterns match.
func inFolder(file, patterns string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if folder != "." && folder != ".." && matchesName(strings.Fields(patterns), folder) {
			return true
		}
	}
	return false
}

func matchesName(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// below returns the rest of a path that is the folder or lies in it.
func below(folder, file string) (rest string, ok bool) {
	switch folder {
	case file:
		return "", true
	case ".":
		return file, !isOutside(file)
	default:
		return strings.CutPrefix(file, folder+"/")
	}
}

func isBelowAny(folders []string, file string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		_, ok := below(folder, file)
		return ok
	})
}

func hasWildcard(text string) bool {
	return strings.ContainsAny(text, "*?[{")
}

// withoutWildcards returns a glob for a file's name. It uses ?, because the escapes differ between versions of a runner.
func withoutWildcards(file string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(`*[]{}()\`, r) {
			return '?'
		}
		return r
	}, file)
}

// literalPaths returns the call's paths, or false if one is known only at run time.
func (c *call) literalPaths() ([]word, bool) {
	return c.paths(), !slices.ContainsFunc(c.paths(), func(w word) bool { return w.expands })
}

// expand returns the paths that a runner gets for the words. sh reads ** as *, and passes on a glob that matches nothing.
func (p place) expand(words []word) (paths []string) {
	for _, w := range words {
		var matches []string
		if w.text == w.typed && strings.ContainsAny(w.text, "*?[") {
			base, pattern := doublestar.SplitPattern(strings.ReplaceAll(w.text, "**", "*"))
			matches, _ = doublestar.Glob(os.DirFS(p.locate(base)), pattern)
			matches = mapped(matches, func(match string) string { return filepath.Join(base, match) })
		}
		if len(matches) == 0 {
			matches = []string{w.text}
		}
		paths = append(paths, mapped(matches, p.local)...)
	}
	return paths
}

// within returns a test of whether a runner finds a file when it is given the paths. It takes a file that is
// named or that a glob matches, and asks finds about the rest of a path below a folder.
func within(paths []string, finds func(folder, rest string) bool) func(file string) bool {
	named := map[string]bool{}
	for _, name := range paths {
		named[name] = true
	}
	globs := compileGlobs(filter(paths, hasWildcard))
	return func(file string) bool {
		for folder := path.Dir(file); ; folder = path.Dir(folder) {
			if rest, ok := below(folder, file); ok && (named[folder] || globs.match(folder)) && finds(folder, rest) {
				return true
			}
			if folder == "." || folder == "/" {
				return named[file] || globs.match(file)
			}
		}
	}
}

// globs are in the syntax of JavaScript's tools. One that starts with ! excludes.
type globs []string

var extendedGlob = lazyre.New(`([?@+*]?)\(([^()]*)\)`)

// compileGlobs rewrites groups such as ?(c|m) with braces, and takes a repeated group only once.
func compileGlobs(patterns []string) globs {
	return mapped(patterns, func(pattern string) string {
		return extendedGlob().ReplaceAllStringFunc(strings.TrimPrefix(pattern, "./"), func(group string) string {
			m := extendedGlob().FindStringSubmatch(group)
			switch choices := strings.ReplaceAll(m[2], "|", ","); {
			case m[1] == "?" || m[1] == "*":
				return "{," + choices + "}"
			case m[1] == "" && choices == m[2]:
				return group
			default:
				return "{" + choices + "}"
			}
		})
	})
}

func (g globs) match(file string) (matches bool) {
	for _, pattern := range g {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		if matches == excludes && doublestar.MatchUnvalidated(pattern, file) {
			matches = !excludes
		}
	}
	return matches
}

// matchWithFolders also takes a file in a folder that matches.
func (g globs) matchWithFolders(file string) bool {
	return g.match(file) || strings.Contains(file, "/") && g.matchWithFolders(path.Dir(file))
}

// memoize caches a function of a folder's name.
func memoize[T any](of func(string) T) func(string) T {
	known := map[string]T{}
	return func(key string) T {
		value, ok := known[key]
		if !ok {
			value = of(key)
			known[key] = value
		}
		return value
	}
}
