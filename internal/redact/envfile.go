package redact

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

// variable is one assignment. The readers of .env files disagree about quotes,
// escapes and comments, and we cannot know the app's, so it has every reading.
type variable struct {
	name     string
	readings []string
}

var assignment = lazyre.New(`(?m)^[ \t]*(?:(?:export|declare -x|readonly)[ \t]+)?'?([\w.-]+)'?(?:[ \t]*[:?]?=|:[ \t])[ \t]*`)

// parseEnv takes any line that starts like an assignment for one, even inside
// another's quotes, since not all readers let a value span lines.
func parseEnv(text string) (variables []variable) {
	for _, m := range assignment().FindAllStringSubmatchIndex(text, -1) {
		rest := text[m[1]:]
		line, _, _ := strings.Cut(rest, "\n")
		readings := quotedReadings(rest)
		if len(readings) == 0 {
			readings = bareReadings(line)
		}
		variables = append(variables, variable{text[m[2]:m[3]], readings})
		if strings.ContainsAny(line, `"'\=;`) {
			variables = append(variables, shellReadings(text[m[0]:m[1]+continuedLength(rest)])...)
		}
	}
	return variables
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
		value := body[:end]
		readings = append(readings, strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(value), unescape(value),
			strings.NewReplacer(`\\`, `\`, `\`+quote, quote).Replace(value), value)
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

var escape = lazyre.New(`(?s)\\.`)

// unescape reads \n, \r and \t as those characters, and drops any other backslash.
func unescape(value string) string {
	return escape().ReplaceAllStringFunc(value, func(pair string) string {
		if at := strings.IndexByte("nrt", pair[1]); at >= 0 {
			return "\n\r\t"[at : at+1]
		}
		return pair[1:]
	})
}

// continuedLength is the length of the first line and those that a final backslash joins to it.
func continuedLength(rest string) (n int) {
	for line := range strings.Lines(rest) {
		if n += len(line); !strings.HasSuffix(line, "\\\n") || n > maxValue {
			break
		}
	}
	return n
}

// shellReadings finds what only a shell reads: joined quotes, and several assignments on a line.
func shellReadings(line string) (variables []variable) {
	for _, call := range shell.Calls(strings.TrimPrefix(strings.TrimSpace(line), "export ")) {
		if len(call.Words) > 0 {
			continue
		}
		for _, pair := range call.Env {
			name, value, _ := strings.Cut(pair, "=")
			variables = append(variables, variable{name, []string{value, unescape(value)}})
		}
	}
	return variables
}

// maxValue stops variables that double each other.
const maxValue = 64 << 10

// secretsIn also fills in references to other variables. Readers differ in
// whether the environment or the file wins, so it tries both.
func secretsIn(variables []variable, defined map[string]string) (secrets []string) {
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
			secrets = append(secrets, OfVariable(v.name, value)...)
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
