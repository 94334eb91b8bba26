package routes

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
	"github.com/verify/verify/internal/shell"
)

var (
	baseFlag = lazyre.New(`--base[= ]["']?([^\s"']+)`)
	// mayOverrideBase matches code that may give the dev server a base other than the literal one.
	mayOverrideBase = lazyre.New(`\?|\bif\b|&&|\|\||\.\.\.|\bbase\b(?s:.*)\bbase\b|\bplugins\b[^\]]*\bbase\b`)
)

// basePath returns the dev server's base path, from a key of a JavaScript configuration.
func basePath(f *source.Folder, files, key string) Route {
	value, _ := devSetting(source.StripComments(f.Texts(files), "//", "/*", "*"), key)
	return parseBase(value)
}

// parseBase follows Vite's dev server, which uses only the path of a URL and serves a relative base at /.
func parseBase(base string) Route {
	address, err := url.Parse(base)
	if err != nil || strings.HasPrefix(base, ".") {
		return Route{}
	}
	return Route{}.join(address.Path, false)
}

// ViteBase returns the base path of Vite or Astro. If the configuration computes it, flag pins the dev
// server to the returned base.
func ViteBase(f *source.Folder, files, devScript string) (base Route, flag string) {
	if value := source.FirstGroup(baseFlag(), devScript); value != "" && !strings.Contains(value, "$") {
		return parseBase(value), ""
	}
	settings := source.StripComments(f.Texts(files), "//", "/*", "*")
	value, literal := devSetting(settings, "base")
	base = parseBase(value)
	if strings.Contains(settings, "mergeConfig(") || keyPattern("base").MatchString(settings) && (!literal || base.path > "/" && mayOverrideBase().MatchString(settings)) {
		flag = " --base " + shell.Quote(base.joinKeepingSlash("", false).path)
	}
	return base, flag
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
	m := keyPattern(key).FindStringSubmatch(code)
	if m == nil {
		return "", false
	}
	expression := cmp.Or(m[1], m[2], key)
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
		return source.FirstGroup(regexp.MustCompile(`\b(?:const|let|var) `+expression+`(?:: string)?\s*=\s*`+jsExpression), code)
	}
	return ""
}
