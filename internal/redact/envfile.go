package redact

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

// variable is one assignment. The readers of .env files disagree about quotes,
// escapes and comments, and we cannot know the app's, so it has every reading.
type variable struct {
	name     string
	readings []string
}

var assignment = lazyre.New(`(?m)^[ \t]*(?:(?:export|declare -x|readonly)[ \t]+)?'?([\w.-]+)'?[ \t]*(?:[:?]?=|:)[ \t]*`)

// parseEnv takes any line that starts like an assignment for one, even inside
// another's quotes, since not all readers let a value span lines.
func parseEnv(text string) (variables []variable) {
	for _, m := range assignment().FindAllStringSubmatchIndex(text, -1) {
		rest := text[m[1]:]
		readings := quotedReadings(strings.TrimLeft(rest, " \t\n")) // for dotenv, they may start on a later line
		if len(readings) == 0 {
			line, _, _ := strings.Cut(rest, "\n")
			readings = bareReadings(line)
		}
		variables = append(variables, variable{text[m[2]:m[3]], readings})
	}
	return append(shellReadings(text), variables...)
}

var comment = lazyre.New(`(?:^|[ \t])#.*`)

// bareReadings has a # start a comment anywhere, as in Node and Ruby, or only after a space.
func bareReadings(line string) []string {
	beforeHash, _, _ := strings.Cut(line, "#")
	readings := []string{beforeHash, comment().ReplaceAllString(line, "")}
	if strings.HasPrefix(line, "#") && !strings.Contains(line, " ") {
		readings = append(readings, line)
	}
	for i, reading := range readings {
		readings[i] = strings.TrimSpace(reading)
	}
	return slices.Compact(readings)
}

// quotedReadings ends a value at the next quote, as Node does, at the next one
// without a backslash, and at the last one of the line.
func quotedReadings(rest string) (readings []string) {
	if rest == "" || strings.IndexByte("\"'`", rest[0]) < 0 {
		return nil
	}
	quote, body := rest[:1], rest[1:]
	line, _, _ := strings.Cut(body, "\n")
	for _, end := range slices.Compact([]int{strings.Index(body, quote), closingQuote(body, rest[0]), strings.LastIndex(comment().ReplaceAllString(line, ""), quote)}) {
		if end < 0 {
			continue
		}
		after, _, _ := strings.Cut(body[end+1:], "\n")
		if after = strings.TrimSpace(after); end > len(line) && after != "" && after[0] != '#' {
			continue // the quote is unclosed, and this one opens another value
		}
		readings = append(readings, unescapings(body[:end])...)
	}
	if len(readings) == 0 {
		return bareReadings(line)
	}
	return slices.Compact(readings)
}

func closingQuote(body string, quote byte) int {
	for i := 0; i < len(body); i++ {
		switch body[i] {
		case '\\':
			i++
		case quote:
			return i
		}
	}
	return -1
}

var escape = lazyre.New(`(?s)\\(.)`)

// unescapings gives what backslashes may mean: line ends alone, C's escapes, the
// next character with or without those of line ends, a quote, or nothing special.
func unescapings(value string) []string {
	if !strings.Contains(value, `\`) {
		return []string{value}
	}
	withLineEnds := strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(value)
	asInC, _ := strconv.Unquote(`"` + strings.NewReplacer("\n", `\n`, `\'`, "'").Replace(value) + `"`)
	return []string{
		withLineEnds, asInC, escape().ReplaceAllString(withLineEnds, "$1"), escape().ReplaceAllString(value, "$1"),
		strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, "'").Replace(value), value,
	}
}

// shellReadings finds what only a shell reads, such as joined quotes and an assignment in mid-line.
func shellReadings(text string) (variables []variable) {
	file, err := shell.Parse(text)
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		var assigns []*syntax.Assign
		switch node := node.(type) {
		case *syntax.CallExpr:
			if len(node.Args) == 0 { // or else this is the first word of a value with spaces
				assigns = node.Assigns
			}
		case *syntax.DeclClause:
			assigns = node.Args
		case *syntax.ParamExp:
			if node.Exp != nil && node.Exp.Op == syntax.AssignUnsetOrNull {
				assigns = []*syntax.Assign{{Name: node.Param, Value: node.Exp.Word}}
			}
		}
		for _, pair := range shell.CallOf(text, &syntax.CallExpr{Assigns: assigns}).Env {
			name, value, _ := strings.Cut(pair, "=")
			variables = append(variables, variable{name, unescapings(value)})
		}
	}
	return variables
}

// maxValue stops variables that double each other.
const maxValue = 8 << 10

// secretsIn also fills in references to other variables. Readers differ in
// whether the environment or the file wins, so it tries both.
func secretsIn(variables []variable, defined map[string]string, inFile bool) (secrets []string) {
	fileFirst := func(name string) string {
		if value, ok := defined[name]; ok {
			return value
		}
		return os.Getenv(name)
	}
	environmentFirst := func(name string) string {
		if value, ok := os.LookupEnv(name); ok {
			return value
		}
		return defined[name]
	}
	for range 2 { // a reference may come before its variable
		for _, v := range variables {
			defined[v.name] = interpolate(v.readings[0], fileFirst)
		}
	}
	for _, v := range variables {
		values := map[string]bool{}
		for _, reading := range v.readings {
			values[interpolate(reading, fileFirst)], values[interpolate(reading, environmentFirst)] = true, true
			if !isPlaceholder(reading) {
				values[reading] = true
			}
		}
		for _, value := range slices.Sorted(maps.Keys(values)) {
			if secrets = append(secrets, OfVariable(v.name, value)...); inFile {
				secrets = append(secrets, generatedIn(v.name, value)...)
			}
		}
	}
	return secrets
}

var reference = lazyre.New(`[\\$]\$|\$(\w+)|\$\{([\w.]+)(?::?([-+?=])((?:[^{}]|\{[^{}]*\})*))?\}`)

func interpolate(value string, lookUp func(string) string) string {
	if !strings.Contains(value, "$") {
		return value
	}
	length := len(value)
	return reference().ReplaceAllStringFunc(value, func(written string) string {
		m := reference().FindStringSubmatch(written)
		name, operator, operand := m[1]+m[2], m[3], m[4]
		if name == "" {
			return "$"
		}
		found := lookUp(name)
		if operator == "+" && found != "" || (operator == "-" || operator == "=") && found == "" {
			found = interpolate(operand, lookUp)
		}
		if length += len(found); length > maxValue {
			return ""
		}
		return found
	})
}
