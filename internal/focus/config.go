package focus

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// config holds what a JavaScript tool's configuration file plainly says, by dotted key.
type config map[string]setting

// setting is the value of one key.
type setting struct {
	// items are its strings, and the words true and false.
	items []string
	// computed is set if code makes a part of the value.
	computed bool
}

// list returns the key's strings. It returns the default if the key is missing, or if code may add to it.
func (c config) list(key string, otherwise ...string) []string {
	if s, set := c[key]; set && !s.computed {
		return s.items
	}
	return otherwise
}

func (c config) has(keys string) bool {
	return slices.ContainsFunc(strings.Fields(keys), func(key string) bool {
		_, set := c[key]
		return set
	})
}

var scriptToken = lazyre.New(`(?s)//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`]*`" + `|/(?:[^/\\\n ]|\\.)+/|[\w$]+|\S`)

// parseScript reads the object literals in JavaScript or JSON. Arrays and calls add nothing to a key's path.
func parseScript(text string) config {
	type level struct {
		// path is the key whose value is being read, and outer that of the enclosing object.
		path, outer string
		isObject    bool
	}
	c, stack := config{}, []level{{}}
	tokens := filter(scriptToken().FindAllString(text, -1), func(t string) bool { return !strings.HasPrefix(t, "//") && !strings.HasPrefix(t, "/*") })
	for i := 0; i < len(tokens); i++ {
		token, top := tokens[i], &stack[len(stack)-1]
		value, isLiteral := unquoteScript(token)
		switch s := c[top.path]; {
		case token == "{" || token == "[" || token == "(":
			stack = append(stack, level{path: top.path, outer: top.path, isObject: token == "{"})
		case token == "}" || token == "]" || token == ")":
			stack = stack[:max(1, len(stack)-1)]
		case token == ",":
			top.path = top.outer
		case top.isObject && (tokens[i-1] == "{" || tokens[i-1] == ",") && i+1 < len(tokens) && inList(": , }", tokens[i+1]):
			top.path = strings.TrimPrefix(top.outer+"."+value, ".")
			s = c[top.path]
			if s.computed = s.computed || tokens[i+1] != ":"; tokens[i+1] == ":" {
				i++
			}
			c[top.path] = s
		case isLiteral:
			c[top.path] = setting{append(s.items, value), s.computed}
		default:
			c[top.path] = setting{s.items, true}
		}
	}
	return c
}

var scriptEscape = lazyre.New(`\\(.)`)

func unquoteScript(token string) (value string, isLiteral bool) {
	if len(token) < 2 || !strings.ContainsRune("\"'`", rune(token[0])) || strings.Contains(token, "${") {
		return token, token == "true" || token == "false"
	}
	return scriptEscape().ReplaceAllString(token[1:len(token)-1], "$1"), true
}

var (
	yamlEntry = lazyre.New(`(?m)^["']?([\w-]+)["']?:(.*(?:\n[ \t-].*)*)`)
	yamlItem  = lazyre.New(`(?m)"([^"]*)"|'([^']*)'|(?:^|\s)#.*|^\s*-\s|((?:[^\s,\[\]{]|\{[^}]*\})+)`)
)

// parseYAML reads the top-level keys whose values are words or lists of them.
func parseYAML(text string) config {
	c := config{}
	for _, entry := range yamlEntry().FindAllStringSubmatch(text, -1) {
		var s setting
		for _, m := range yamlItem().FindAllStringSubmatch(entry[2], -1) {
			if item := m[1] + m[2] + m[3]; item != "" {
				s.items = append(s.items, item)
			}
		}
		c[entry[1]] = s
	}
	return c
}

// readConfig reads the first of the files that exists, and returns its name.
func (p place) readConfig(names ...string) (config, string) {
	for _, name := range names {
		switch text := p.read(name); {
		case text == "":
		case strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".yaml"):
			return parseYAML(text), name
		default:
			return parseScript(text), name
		}
	}
	return config{}, ""
}

// configNames returns the file that a flag names, or else each stem with each extension.
func configNames(named, stems, extensions string) (names []string) {
	if named != "" {
		return []string{named}
	}
	for stem := range strings.FieldsSeq(stems) {
		for extension := range strings.FieldsSeq(extensions) {
			names = append(names, stem+"."+extension)
		}
	}
	return names
}
