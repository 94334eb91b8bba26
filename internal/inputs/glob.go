package inputs

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is one glob of a list, in its plain form.
type pattern struct {
	glob     string
	excludes bool
}

// patterns select the files that the last matching one includes.
type patterns []pattern

func compile(globs []string) patterns {
	var compiled patterns
	for _, glob := range globs {
		glob, excludes := strings.CutPrefix(glob, "!")
		if glob = strings.TrimPrefix(path.Clean(glob), "/"); glob == "." {
			glob = "**"
		}
		compiled = append(compiled, pattern{strings.ReplaceAll(glob, "**.", "**/*."), excludes}) // as GitHub reads src/**.py
	}
	// Exclusions that come first can only mean what follows, or else everything.
	first := slices.IndexFunc(compiled, func(p pattern) bool { return !p.excludes })
	if first < 0 && len(compiled) > 0 {
		return slices.Insert(compiled, 0, pattern{glob: "**"})
	}
	return slices.Concat(compiled[max(first, 0):], compiled[:max(first, 0)])
}

// base is the file or folder that the glob names outright, or else ".".
func (p pattern) base() string {
	if base, rest := doublestar.SplitPattern(p.glob); strings.ContainsAny(rest, "*?[{") {
		return base
	}
	return p.glob
}

// name reports whether one of the globs brings in the file although git ignores it.
func (ps patterns) name(file string) bool {
	return slices.ContainsFunc(ps, func(p pattern) bool { return !p.excludes && p.base() != "." && p.match(file) })
}

func (ps patterns) match(file string) bool {
	for _, p := range slices.Backward(ps) {
		if p.match(file) {
			return !p.excludes
		}
	}
	return false
}

// match takes a plain name for itself, brackets and all, and a folder for all in it.
func (p pattern) match(file string) bool {
	if rest, ok := strings.CutPrefix(file, p.glob); ok && (rest == "" || rest[0] == '/') {
		return true
	}
	if strings.HasPrefix(file, "../") != strings.HasPrefix(p.glob, "../") {
		return false
	}
	if suffix, ok := strings.CutPrefix(p.glob, "**/*"); ok && !strings.ContainsAny(suffix, `*?[{/\`) {
		return strings.HasSuffix(file, suffix) // the commonest form, ten times as fast
	}
	return p.glob == "**" || doublestar.MatchUnvalidated(p.glob, file)
}

// Matcher returns a test of whether a file, named from the project's root, is
// among those that the globs select. Without globs, every file of the project is.
func Matcher(globs []string) func(file string) bool {
	if globs == nil {
		globs = []string{"**"}
	}
	return compile(globs).match
}

// ValidGlob reports whether a glob is well formed.
func ValidGlob(glob string) bool {
	glob = strings.TrimPrefix(glob, "!")
	return glob != "" && doublestar.ValidatePattern(glob)
}
