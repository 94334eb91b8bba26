package scaffold

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// FirstGroup returns the first non-empty group of the pattern's first match.
func FirstGroup(pattern *regexp.Regexp, text string) string {
	for i, group := range pattern.FindStringSubmatch(text) {
		if i > 0 && group != "" {
			return group
		}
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

// callArguments returns s up to the parenthesis that closes the call.
func callArguments(s string) string {
	const limit = 4 << 10 // otherwise unbalanced text takes quadratic time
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

// jsExpression matches up to the comma, brace or newline that ends an expression.
const jsExpression = `((?:"[^"\n]*"|'[^'\n]*'|` + "`[^`]*`" + `|\([^()]*\)|\n\s*(?:[?:]|\|\|)|[?:|]\s*\n|[^,;}\n])+)`

var (
	jsString  = lazyre.New(`^(?:"[^"]*"|'[^']*'|` + "`[^`$]*`)$")
	jsTernary = lazyre.New(`(?s)^(.+?)\s\?\s*("[^"]*"|'[^']*'|` + "`[^`]*`" + `|[^:]+?)\s*:(.+)`)
	jsName    = lazyre.New(`^\w+$`)
	// A condition without these words is assumed to be true only in production.
	devCondition = lazyre.New(`(?i)dev|serve\b|local`)
)

// keyPattern matches a key of a JavaScript object, its shorthand form, or an assignment to it.
func keyPattern(key string) *regexp.Regexp {
	return regexp.MustCompile(`(?:[{,]\s*["']?` + key + `["']?\s*(?::\s*` + jsExpression + `|[,}])|\.` + key + `\s*=\s*` + jsExpression + `)`)
}

// devSetting returns the string that a JavaScript configuration gives a key when no environment
// variable is set, or "" if that is unknown.
func devSetting(code, key string) (value string, literal bool) {
	if !keyPattern(key).MatchString(code) {
		return "", false
	}
	expression := cmp.Or(FirstGroup(keyPattern(key), code), key)
	for step := range maxNesting {
		expression = strings.TrimSpace(before(jsComment(), expression))
		if jsString().MatchString(expression) {
			return expression[1 : len(expression)-1], step == 0
		}
		expression = reduceExpression(code, expression)
	}
	return "", false
}

var jsComment = lazyre.New(`\s(?://|/\*|as\s)`)

// reduceExpression evaluates one step: it picks a branch or a default, or looks up a constant.
func reduceExpression(code, expression string) string {
	if m := jsTernary().FindStringSubmatch(expression); m != nil {
		if devCondition().MatchString(m[1]) != strings.Contains(m[1], "!") {
			return m[2]
		}
		return m[3]
	}
	if at := max(strings.LastIndex(expression, "||"), strings.LastIndex(expression, "??")); at >= 0 {
		return expression[at+2:]
	}
	if jsName().MatchString(expression) {
		return FirstGroup(regexp.MustCompile(`\b(?:const|let|var) `+expression+`(?:: string)?\s*=\s*`+jsExpression), code)
	}
	return ""
}
