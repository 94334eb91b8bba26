package nearest

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// outline tells which definitions enclose a line. It goes by indentation, which works for any formatted language.
type outline struct {
	lines []string
	// starts holds each line's offset, and parents the less indented line that it is under, or -1.
	starts, parents []int
	// names and counts cache defined and definitions.
	names  map[int]string
	counts map[string]int
}

func newOutline(text string) *outline {
	o := &outline{lines: strings.Split(text, "\n"), names: map[int]string{}, counts: map[string]int{}}
	type opener struct{ line, indent int }
	open := []opener{{-1, -1}}
	offset := 0
	for i, line := range o.lines {
		o.starts = append(o.starts, offset)
		offset += len(line) + 1
		code := strings.TrimLeft(line, " \t")
		// The end of a long signature, a lone brace or a label stands further left than what it belongs to.
		if code == "" || isComment(code) || strings.ContainsAny(code[:1], ")]}>{") || code == line && label().MatchString(line) {
			o.parents = append(o.parents, open[len(open)-1].line)
			continue
		}
		indent := len(line) - len(code)
		for open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		o.parents = append(o.parents, open[len(open)-1].line)
		open = append(open, opener{i, indent})
	}
	return o
}

func (f *file) outlined() *outline {
	if f.outline == nil {
		f.outline = newOutline(f.text)
	}
	return f.outline
}

// definitions counts the lines of a file that define a name.
func (f *file) definitions(name string) int {
	o := f.outlined()
	count, ok := o.counts[name]
	if !ok {
		for offset := range occurrences(f.text, name) {
			if o.defined(o.lineAt(offset)) == name {
				count++
			}
		}
		o.counts[name] = count
	}
	return count
}

func isComment(code string) bool {
	return strings.HasPrefix(code, "//") || strings.HasPrefix(code, "/*") || strings.HasPrefix(code, "* ") || strings.HasPrefix(code, "# ") || code == "*" || code == "*/" || code == "#"
}

func (o *outline) lineAt(offset int) int {
	line, isStart := slices.BinarySearch(o.starts, offset)
	if isStart {
		return line
	}
	return line - 1
}

// enclosing returns the names that a line and those around it define, innermost first.
func (o *outline) enclosing(line int) []string {
	var names []string
	for ; line >= 0; line = o.parents[line] {
		if name := o.defined(line); name != "" {
			names = append(names, name)
			if match := goReceiver().FindStringSubmatch(o.lines[line]); match != nil {
				names = append(names, match[1])
			}
		}
	}
	return names
}

var (
	label      = lazyre.New(`^\w+:$`)
	goReceiver = lazyre.New(`^func \((?:\w+ )?\*?(\w+)`)
	// declaration has a keyword before the name, and method a block after it.
	declaration = lazyre.New(`^(?:[\w()]+ )*?(?:func(?: \([^)]*\))?|function\*?|def|defp|fn|fun|sub|class|module|defmodule|struct|enum|trait|interface|type|impl(?:<.*?>)?(?: \S+ for)?) (?:self\.)?\$?(\w+)`)
	method      = lazyre.New(`^(?:[\w<>\[\],.*&:?]+ )*?[*&#$]?(?:\w+::)?(\w+)(?:<.*>)? ?\((?:[^()]|\([^()]*\))*(?:\)[^=;()]*\{.*)?$`)
	assignment  = lazyre.New(`^(?:(?:export|pub|const|let|var|val|static|final|public|private|readonly) )*(?:[\w$]+\.)*\$?(\w+)(?:: [^=]+| [\w.*\[\]]+)?(?: ?=|:)(?:$|[^=])`)
	function    = lazyre.New(`=>|\bfunction\b|\blambda\b`)
)

// defined returns the name that a line defines, unless that is a local variable.
func (o *outline) defined(line int) string {
	name, ok := o.names[line]
	if ok {
		return name
	}
	code := strings.TrimSpace(o.lines[line])
	code = code[:min(len(code), 200)]
	parent := o.parents[line]
	isOuter := parent < 0 || o.parents[parent] < 0 && (strings.HasSuffix(o.lines[parent], " (") || mentions(o.lines[parent], "class"))
	if match := declaration().FindStringSubmatch(code); match != nil {
		name = match[1]
	} else if match := assignment().FindStringSubmatch(code); match != nil && (isOuter || function().MatchString(code) && !strings.Contains(code, ".map(")) {
		name = match[1]
	} else if match := method().FindStringSubmatch(code); match != nil && (isOuter || strings.HasSuffix(code, "{")) && !startsStatement(code) {
		name = match[1]
	}
	if isKeyword(name) {
		name = ""
	}
	o.names[line] = name
	return name
}

func startsStatement(code string) bool {
	switch first, _, _ := strings.Cut(code, " "); first {
	case "if", "else", "for", "while", "switch", "return", "await", "new", "throw", "raise", "case", "go", "defer", "match":
		return true
	}
	return false
}
