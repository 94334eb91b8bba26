package scaffold

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// capture is the first group that took part in the pattern's first match.
func capture(pattern *regexp.Regexp, text string) string {
	for i, group := range pattern.FindStringSubmatch(text) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}

// withoutComments drops the lines that are nothing but a comment.
func withoutComments(text string, markers ...string) string {
	var code strings.Builder
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if !slices.ContainsFunc(markers, func(marker string) bool { return strings.HasPrefix(trimmed, marker) }) {
			code.WriteString(line)
		}
	}
	return code.String()
}

// before cuts text at the pattern's first match.
func before(pattern *regexp.Regexp, text string) string {
	if at := pattern.FindStringIndex(text); at != nil {
		return text[:at[0]]
	}
	return text
}

func afterWord(text, word string) string {
	_, rest, _ := strings.Cut(text, word)
	return rest
}

// arguments returns the text from the start of s to the bracket that closes a call.
func arguments(s string) string {
	const limit = 4 << 10 // lest unbalanced text be read once for every call in it
	s = s[:min(len(s), limit)]
	depth := 1
	for i := range len(s) {
		switch s[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return s[:i]
			}
		}
	}
	return s
}

// jsExpression runs to the comma, brace or line that ends it.
const jsExpression = `((?:"[^"\n]*"|'[^'\n]*'|` + "`[^`]*`" + `|\([^()]*\)|\n\s*(?:[?:]|\|\|)|[?:|]\s*\n|[^,;}\n])+)`

var (
	jsString = lazyre.New(`^(?:"[^"]*"|'[^']*'|` + "`[^`$]*`)$")
	jsChoice = lazyre.New(`(?s)^(.+?)\s\?\s*("[^"]*"|'[^']*'|` + "`[^`]*`" + `|[^:]+?)\s*:(.+)`)
	jsName   = lazyre.New(`^\w+$`)
	// A condition that names none of these is taken to be about production, or a variable that only a deployment sets.
	aboutDevelopment = lazyre.New(`(?i)dev|serve\b|local`)
)

// setsKey matches a key of a JavaScript object, also in its short form, or an assignment to one.
func setsKey(key string) *regexp.Regexp {
	return regexp.MustCompile(`(?:[{,]\s*["']?` + key + `["']?\s*(?::\s*` + jsExpression + `|[,}])|\.` + key + `\s*=\s*` + jsExpression + `)`)
}

// settingInDevelopment is the text that a JavaScript configuration gives a key when
// no variable of the environment is set. It is empty where that cannot be told.
func settingInDevelopment(source, key string) (value string, literal bool) {
	if !setsKey(key).MatchString(source) {
		return "", false
	}
	expression := cmp.Or(capture(setsKey(key), source), key)
	for step := range maxNesting {
		expression = strings.TrimSpace(before(jsComment(), expression))
		if jsString().MatchString(expression) {
			return expression[1 : len(expression)-1], step == 0
		}
		expression = nextExpression(source, expression)
	}
	return "", false
}

var jsComment = lazyre.New(`\s(?://|/\*|as\s)`)

// nextExpression takes one step towards a value: it chooses a branch or a default, or looks up a constant.
func nextExpression(source, expression string) string {
	if m := jsChoice().FindStringSubmatch(expression); m != nil {
		if aboutDevelopment().MatchString(m[1]) != strings.Contains(m[1], "!") {
			return m[2]
		}
		return m[3]
	}
	if at := max(strings.LastIndex(expression, "||"), strings.LastIndex(expression, "??")); at >= 0 {
		return expression[at+2:]
	}
	if jsName().MatchString(expression) {
		return capture(regexp.MustCompile(`\b(?:const|let|var) `+expression+`(?:: string)?\s*=\s*`+jsExpression), source)
	}
	return ""
}
