package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/dom"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/server"
)

// table is a TOML table as the library gives it.
type table = map[string]any

// parseTOML's errors start with the line's number.
func parseTOML(text string) (table, error) {
	if line, deep := tooDeep(text); deep {
		return nil, fmt.Errorf("%d: values are nested deeper than the limit of %d; flatten them", line, maxDepth)
	}
	var top table
	_, err := toml.Decode(text, &top)
	var syntax toml.ParseError
	if !errors.As(err, &syntax) {
		return top, err
	}
	lines := strings.Split(text, "\n")
	line := lines[min(max(syntax.Position.Line, 1), len(lines))-1]
	return nil, fmt.Errorf("%d: %s\nhint: %s", syntax.Position.Line, syntax.Message, syntaxHint(line, syntax.Message))
}

func syntaxHint(line, message string) string {
	key, value, assigns := strings.Cut(line, "=")
	switch {
	case strings.Contains(message, "UTF-8"), strings.Contains(message, "NULL bytes"):
		return "save the file as UTF-8"
	case strings.HasPrefix(line, "<<<<<<<"), strings.HasPrefix(line, "======="):
		return "resolve the merge conflict"
	case strings.HasPrefix(line, "```"):
		return "remove the lines of backticks, which belong to the Markdown that this was copied from"
	case strings.ContainsAny(line, "“”‘’"):
		return `replace the curly quotes with straight ones (" or ')`
	case strings.ContainsAny(line, "\u00a0\u200b\u3000\ufeff"):
		return "the line holds a no-break space or another invisible character; type it again"
	case strings.Contains(message, "escape"), strings.Contains(message, "hexadecimal"):
		return "a backslash stays as it is between single quotes, as in 'web\\app'"
	case strings.Contains(message, "already"):
		return "a key stands once in its table, and each check starts with a header in double brackets, as in [[tests]]"
	case assigns && !strings.ContainsAny(value, `"'[{`):
		return bareValueHint(strings.TrimSpace(key), value)
	default:
		return `write key = "value" or key = ["a", "b"], one key a line, and close every quote and bracket`
	}
}

// bareValueHint is the hint for an unquoted value that TOML cannot read. It does not repeat a value that may be a secret.
func bareValueHint(key, value string) string {
	structs := []any{new(document), new(Hooks), new(Loop), new(Pack), new(server.Settings), new(dom.BrowserSettings), new(dom.Assertion), new(dom.Step)}
	for _, kind := range []checks.Kind{checks.DOM, checks.Routes, checks.Tests} {
		_, keys := newTable(kinds.Of(kind))
		structs = append(structs, keys...)
	}
	f, known := fieldsOf(structs...)[key]
	value, _, _ = strings.Cut(value, " #")
	if value = strings.TrimSpace(value); known && !f.expand && value != "" {
		t, takesList := elementType(f.value.Type()), f.value.Kind() == reflect.Slice
		if t.Kind() == reflect.String && takesList && strings.Contains(value, ",") {
			return "put each item between quotes, and the list between [ and ]"
		}
		if t.Kind() != reflect.Map && t.Kind() != reflect.Struct {
			_, remedy := scalarRemedy(key, t, takesList, value)
			return "write " + remedy
		}
	}
	return "text and durations go between quotes; true and false are lower case"
}

// BurntSushi/toml v1.6.0 takes time and memory that grow with the square of the depth.
const maxDepth = 64

var stringOrComment = lazyre.New(`(?s)"""(?:\\.|.)*?"""|'''.*?'''|"(?:\\.|[^"\n])*"|'[^'\n]*'|#[^\n]*`)

// tooDeep finds brackets or dotted keys that go past maxDepth.
func tooDeep(text string) (line int, deep bool) {
	if _, deep := deepLine(text); !deep && strings.Count(text, "{")+strings.Count(text, "= [") <= maxDepth {
		return 0, false
	}
	return deepLine(stringOrComment().ReplaceAllStringFunc(text, func(quoted string) string {
		return strings.Repeat("\n", strings.Count(quoted, "\n"))
	}))
}

func deepLine(text string) (line int, deep bool) {
	brackets, dots := 0, 0
	for i := range len(text) {
		switch text[i] {
		case '[', '{':
			brackets++
		case ']', '}':
			brackets--
		case '.':
			dots++
		case ',', '\n':
			dots = 0
		}
		if brackets+dots > maxDepth {
			return 1 + strings.Count(text[:i], "\n"), true
		}
	}
	return 0, false
}
