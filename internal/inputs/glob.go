package inputs

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is one normalized glob, with its braces expanded.
type pattern struct {
	glob     string
	excludes bool
}

// patterns is an ordered list, in which the last pattern that matches a file decides.
type patterns []pattern

func compile(globs []string) patterns {
	var compiled patterns
	for _, glob := range globs {
		glob, excludes := strings.CutPrefix(strings.TrimSpace(glob), "!")
		for _, plain := range normalize(glob) {
			compiled = append(compiled, pattern{plain, excludes})
			if !excludes {
				for _, shorter := range descendantGlobs(plain) {
					compiled = append(compiled, pattern{glob: shorter})
				}
			}
		}
	}
	// Leading exclusions would have no effect, so move them to the end. With no inclusion, start from **.
	first := slices.IndexFunc(compiled, func(p pattern) bool { return !p.excludes })
	if first < 0 && len(compiled) > 0 {
		return slices.Insert(compiled, 0, pattern{glob: "**"})
	}
	return slices.Concat(compiled[max(first, 0):], compiled[:max(first, 0)])
}

const wildcards = "*?[{"

// base returns the glob's leading path without wildcards, or ".".
func (p pattern) base() string {
	if base, rest := doublestar.SplitPattern(p.glob); strings.ContainsAny(rest, wildcards) {
		return base
	}
	return strings.ReplaceAll(p.glob, `\`, "")
}

// suffix returns ".go" for a glob of the form **/*.go.
func (p pattern) suffix() (string, bool) {
	suffix, ok := strings.CutPrefix(p.glob, "**/*")
	return suffix, ok && !strings.ContainsAny(suffix, wildcards+`/\`)
}

// isBroad reports whether the glob is ** or **/*.EXT.
func (p pattern) isBroad() bool {
	suffix, ok := p.suffix()
	return p.glob == "**" || ok && suffix == path.Ext(suffix)
}

// selects is match, except that an ignored or named file also needs a pattern more specific than **.
func (ps patterns) selects(f *file) bool {
	isSpecific := func(p pattern) bool {
		return !p.excludes && p.glob != "**" && (f.origin == originIgnored || p.base() != ".") && p.match(f.name)
	}
	return ps.match(f.name) && (f.origin == originListed || f.origin == originLinked || slices.ContainsFunc(ps, isSpecific))
}

func (ps patterns) match(file string) bool {
	for _, p := range slices.Backward(ps) {
		if p.match(file) {
			return !p.excludes
		}
	}
	return false
}

// match tries the glob as a literal path first, so that app/[id] matches itself and a directory
// matches its contents.
func (p pattern) match(file string) bool {
	if rest, ok := strings.CutPrefix(file, p.glob); ok && (rest == "" || rest[0] == '/') {
		return true
	}
	if strings.HasPrefix(file, "../") != strings.HasPrefix(p.glob, "../") {
		return false
	}
	if suffix, ok := p.suffix(); ok {
		return strings.HasSuffix(file, suffix) // the most common form, and ten times as fast as doublestar
	}
	if dir, ok := strings.CutSuffix(p.glob, "**"); ok && strings.HasSuffix(dir, "/") && strings.HasPrefix(file, dir) {
		return true // the second most common form
	}
	return p.glob == "**" || doublestar.MatchUnvalidated(p.glob, file)
}

// candidates returns the ranges of a sorted list that can contain a match, so that a narrow glob is
// cheap in a large project.
func (ps patterns) candidates(sorted []file) [][]file {
	var prefixes []string
	for _, p := range ps {
		if !p.excludes {
			literal := p.glob[:strings.IndexAny(p.glob+"*", wildcards+`\`)]
			prefixes = append(prefixes, strings.TrimSuffix(literal, "/")) // a/** matches a too
		}
	}
	slices.Sort(prefixes)
	var parts [][]file
	var last string
	for i, prefix := range prefixes {
		if i == 0 || !strings.HasPrefix(prefix, last) {
			parts, last = append(parts, withPrefix(sorted, prefix)), prefix
		}
	}
	return parts
}

// Matcher returns a function that reports whether the globs select a root-relative path. Nil globs
// select every file in the project.
func Matcher(globs []string) func(file string) bool {
	if globs == nil {
		globs = []string{"**"}
	}
	return compile(globs).match
}

// Excluded returns a function that reports whether any glob that starts with ! matches a file.
func Excluded(globs []string) func(file string) bool {
	compiled := compile(globs)
	return func(file string) bool {
		return slices.ContainsFunc(compiled, func(p pattern) bool { return p.excludes && p.match(file) })
	}
}

// Bases returns the files and directories that the globs start from, or nil if a glob matches every file.
func Bases(globs []string) []string {
	var bases []string
	for _, p := range compile(globs) {
		if p.glob == "**" {
			return nil
		}
		if !p.excludes {
			bases = append(bases, p.base())
		}
	}
	return bases
}

// ValidGlob reports whether a glob is well formed.
func ValidGlob(glob string) bool {
	glob = strings.TrimPrefix(strings.TrimSpace(glob), "!")
	forms := normalize(glob)
	return glob != "" && len(forms) <= maxAlternatives && !slices.ContainsFunc(forms, func(form string) bool { return !doublestar.ValidatePattern(form) })
}

// Negate returns globs that exclude what the given ones select.
func Negate(globs []string) []string {
	negated := make([]string, len(globs))
	for i, glob := range globs {
		var excludes bool
		if negated[i], excludes = strings.CutPrefix(strings.TrimSpace(glob), "!"); !excludes {
			negated[i] = "!" + negated[i]
		}
	}
	return negated
}
