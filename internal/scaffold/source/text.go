package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// JSExtensions is a glob of the extensions of JavaScript and TypeScript files.
const JSExtensions = "{js,jsx,mjs,cjs,ts,tsx,mts,cts}"

// JSTestFiles are globs of JavaScript and TypeScript tests.
var JSTestFiles = []string{"**/*[._-]{test,spec}." + JSExtensions, "**/{test,tests,spec,__tests__}/**/*." + JSExtensions, "test*.{js,mjs,cjs}"}

// FirstGroup returns the first non-empty group of the pattern's first match.
func FirstGroup(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return cmp.Or(m[1:]...)
	}
	return ""
}

// StripComments drops the lines that start with one of the comment markers.
func StripComments(text string, markers ...string) string {
	var code strings.Builder
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if !slices.ContainsFunc(markers, func(marker string) bool { return strings.HasPrefix(trimmed, marker) }) {
			code.WriteString(line)
		}
	}
	return code.String()
}
