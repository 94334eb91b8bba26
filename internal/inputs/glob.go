package inputs

import (
	"path"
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
	for i, glob := range globs {
		glob, excludes := strings.CutPrefix(glob, "!")
		if excludes && i == 0 {
			compiled = append(compiled, pattern{glob: "**"})
		}
		if glob = strings.TrimPrefix(path.Clean(glob), "/"); glob == "." {
			glob = "**"
		}
		compiled = append(compiled, pattern{glob, excludes})
	}
	return compiled
}

func (ps patterns) match(file string) bool {
	for i := len(ps) - 1; i >= 0; i-- {
		if ps[i].match(file) {
			return !ps[i].excludes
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
