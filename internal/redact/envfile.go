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

// variable is one assignment. Parsers of .env files disagree about quotes, escapes and comments, and
// the app's parser is unknown, so candidates holds every possible value.
type variable struct {
	name       string
	candidates []string
}

var assignment = lazyre.New(`(?m)^[ \t]*(?:(?:export|declare -x|readonly)[ \t]+)?'?([\w.-]+)'?[ \t]*(?:[:?]?=|:)[ \t]*`)

// parseEnv treats every line that looks like an assignment as one, even inside quotes, because some
// parsers do not support multi-line values.
func parseEnv(text string) (variables []variable) {
	for _, m := range assignment().FindAllStringSubmatchIndex(text, -1) {
		rest := text[m[1]:]
		candidates := quotedValues(strings.TrimLeft(rest, " \t\n")) // dotenv allows the quote to open on a later line
		if len(candidates) == 0 {
			line, _, _ := strings.Cut(rest, "\n")
			candidates = unquotedValues(line)
		}
		variables = append(variables, variable{text[m[2]:m[3]], candidates})
	}
	return append(shellAssignments(text), variables...)
}

var comment = lazyre.New(`(?:^|[ \t])#.*`)

// unquotedValues parses a value two ways: # starts a comment anywhere (Node, Ruby), or only after a space.
func unquotedValues(line string) []string {
	beforeHash, _, _ := strings.Cut(line, "#")
	candidates := []string{strings.TrimSpace(beforeHash), strings.TrimSpace(comment().ReplaceAllString(line, ""))}
	if strings.HasPrefix(line, "#") && !strings.Contains(line, " ") {
		candidates = append(candidates, strings.TrimSpace(line))
	}
	return slices.Compact(candidates)
}

// quotedValues ends a value three ways: at the next quote (Node), at the next unescaped one, and at
// the line's last.
func quotedValues(rest string) (candidates []string) {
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
		candidates = append(candidates, unescapeVariants(body[:end])...)
	}
	if len(candidates) == 0 {
		return unquotedValues(line)
	}
	return slices.Compact(candidates)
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

// unescapeVariants returns the value under each rule for backslashes: only \n and \r; C escapes; any
// character, with and without \n and \r; only quotes; and no escapes.
func unescapeVariants(value string) []string {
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

// shellAssignments finds what only a shell understands, such as adjacent quotes and mid-line assignments.
func shellAssignments(text string) (variables []variable) {
	file, err := shell.Parse(text)
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		var assigns []*syntax.Assign
		switch node := node.(type) {
		case *syntax.CallExpr:
			if len(node.Args) == 0 { // with arguments, the value is only the first word of `A=two words`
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
			variables = append(variables, variable{name, unescapeVariants(value)})
		}
	}
	return variables
}

// maxValue limits expansion, which A=$A$A would make exponential.
const maxValue = 8 << 10

// secretsIn returns the variables' secrets, with references expanded. Parsers disagree on whether the
// environment or the file takes precedence, so it tries both.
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
			defined[v.name] = interpolate(v.candidates[0], fileFirst)
		}
	}
	for _, v := range variables {
		values := map[string]bool{}
		for _, candidate := range v.candidates {
			values[interpolate(candidate, fileFirst)], values[interpolate(candidate, environmentFirst)] = true, true
			if !isPlaceholder(candidate) {
				values[candidate] = true
			}
		}
		for _, value := range slices.Sorted(maps.Keys(values)) {
			if secrets = append(secrets, SecretsInVariable(v.name, value)...); inFile {
				secrets = append(secrets, randomTokensIn(v.name, value)...)
			}
		}
	}
	return secrets
}

var reference = lazyre.New(`[\\$]\$|\$(\w+)|\$\{([\w.]+)(?::?([-+?=])((?:[^{}]|\{[^{}]*\})*))?\}`) // \$, $$, $VAR or ${VAR:-default}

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
