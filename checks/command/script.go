package command

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// withArguments lets the shell pass the files, so that no name is ever read as code.
func withArguments(script string) string {
	const all = `"$@"`
	return strings.NewReplacer(`"`+filesMark+`"`, all, `'`+filesMark+`'`, all, filesMark, all).Replace(script)
}

// quotesFiles reports whether {files} stands inside a longer quoted string. There
// "$@" would be another shell's, which is empty, or would turn names into code.
func quotesFiles(script string) bool {
	script = strings.NewReplacer(`"`+filesMark+`"`, "", `'`+filesMark+`'`, "").Replace(script)
	open := []byte{'('} // the quotes and substitutions around the place, the innermost last
	for i := 0; i < len(script); i++ {
		c, inside := script[i], open[len(open)-1]
		switch {
		case strings.HasPrefix(script[i:], filesMark) && (inside == '\'' || inside == '"'):
			return true
		case inside == '#' && c == '\n', inside == '(' && c == ')' && len(open) > 1, c == inside && c != '(' && c != '#':
			open = open[:len(open)-1]
		case inside == '\'' || inside == '#':
		case c == '\\':
			i++
		case c == '`', c == '(' && (inside != '"' || script[i-1] == '$'):
			open = append(open, c)
		case inside == '"':
		case c == '"', c == '\'', c == '#' && (i == 0 || script[i-1] <= ' '):
			open = append(open, c)
		}
	}
	return false
}

var (
	// mindsStatus finds a script that decides for itself what a failed command means.
	mindsStatus  = lazyre.New(`\|\||\$\?|\b(?:if|exit|set\s+[-+]\w*e\w*|errexit)\b`)
	continuation = lazyre.New(`(?:\\|&&|\|)[ \t]*\n`)
	preparation  = lazyre.New(`^\s*(?:$|#|(?:cd|export|unset|set|echo|\.)\s|\w+=\S*\s*$)`)
)

const lastLineWarning = "only the last line of run decides; start it with set -e, so that a failure above counts"

// hidesFailures reports whether a command of the script could fail unnoticed, as
// it could not in a Makefile or a CI workflow.
func hidesFailures(script string) bool {
	lines := strings.Split(continuation().ReplaceAllString(strings.TrimSpace(script), " "), "\n")
	return !mindsStatus().MatchString(script) && slices.ContainsFunc(lines[:len(lines)-1], func(line string) bool {
		return !preparation().MatchString(line) && !strings.HasSuffix(line, "&")
	})
}

// reliesOn reports whether the script names the program, and has no way to do without it.
func reliesOn(script, program string) bool {
	words := strings.FieldsFunc(script, func(r rune) bool { return r <= ' ' || strings.ContainsRune(";&|()`", r) })
	return slices.Contains(words, program) && !mindsStatus().MatchString(script)
}
