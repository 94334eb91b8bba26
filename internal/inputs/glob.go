package inputs

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is one glob of a list, in its plain form and with no braces left.
type pattern struct {
	glob     string
	excludes bool
}

// patterns select the files that the last matching one includes.
type patterns []pattern

func compile(globs []string) patterns {
	var compiled patterns
	for _, glob := range globs {
		glob, excludes := strings.CutPrefix(strings.TrimSpace(glob), "!")
		for _, plain := range plainForms(glob) {
			compiled = append(compiled, pattern{plain, excludes})
			if !excludes {
				for _, nearer := range backDown(plain) {
					compiled = append(compiled, pattern{glob: nearer})
				}
			}
		}
	}
	// Exclusions that come first can only mean what follows, or else everything.
	first := slices.IndexFunc(compiled, func(p pattern) bool { return !p.excludes })
	if first < 0 && len(compiled) > 0 {
		return slices.Insert(compiled, 0, pattern{glob: "**"})
	}
	return slices.Concat(compiled[max(first, 0):], compiled[:max(first, 0)])
}

const wildcards = "*?[{"

// base is the file or folder that the glob names outright, or else ".".
func (p pattern) base() string {
	if base, rest := doublestar.SplitPattern(p.glob); strings.ContainsAny(rest, wildcards) {
		return base
	}
	return unescape(p.glob)
}

// suffix is what a glob of the form **/*.go asks of a name.
func (p pattern) suffix() (string, bool) {
	suffix, ok := strings.CutPrefix(p.glob, "**/*")
	return suffix, ok && !strings.ContainsAny(suffix, wildcards+`/\`)
}

// isBroad reports whether the glob is **, or asks for no more than an extension in any folder.
func (p pattern) isBroad() bool {
	suffix, ok := p.suffix()
	return p.glob == "**" || ok && suffix == path.Ext(suffix)
}

// selects adds to match that some files count only for a glob that asks for them.
func (ps patterns) selects(f *file) bool {
	asks := func(p pattern) bool {
		return !p.excludes && p.glob != "**" && (f.origin == ignored || p.base() != ".") && p.match(f.name)
	}
	return ps.match(f.name) && (f.origin == listed || f.origin == linked || slices.ContainsFunc(ps, asks))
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
	if suffix, ok := p.suffix(); ok {
		return strings.HasSuffix(file, suffix) // the commonest form, ten times as fast
	}
	if folder, ok := strings.CutSuffix(p.glob, "**"); ok && strings.HasSuffix(folder, "/") && strings.HasPrefix(file, folder) {
		return true // the next commonest
	}
	return p.glob == "**" || doublestar.MatchUnvalidated(p.glob, file)
}

// candidates gives the parts of a sorted list that can hold a match, in order,
// so that a narrow glob costs little in a large project.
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

// Matcher returns a test of whether a file, named from the project's root, is
// among those that the globs select. Without globs, every file of the project is.
func Matcher(globs []string) func(file string) bool {
	if globs == nil {
		globs = []string{"**"}
	}
	return compile(globs).match
}

// Excluded returns a test of whether one of the globs that start with ! matches a file.
func Excluded(globs []string) func(file string) bool {
	compiled := compile(globs)
	return func(file string) bool {
		return slices.ContainsFunc(compiled, func(p pattern) bool { return p.excludes && p.match(file) })
	}
}

// Bases gives the files and folders that the globs start from, or nil if they start with every file.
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
	forms := plainForms(glob)
	return glob != "" && len(forms) <= maxAlternatives && !slices.ContainsFunc(forms, func(form string) bool { return !doublestar.ValidatePattern(form) })
}
