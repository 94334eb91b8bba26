package scaffold

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

const lineWidth = 100

func (w *writer) env(env map[string]string) {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		pairs = append(pairs, name+" = "+quoted(env[name]))
	}
	if len(pairs) > 0 {
		w.line("env = { "+strings.Join(pairs, ", ")+" }", "")
	}
}

func (w *writer) table(name, comment string) {
	w.line("\n[["+name+"]]", comment)
}

func (w *writer) text(key, value, comment string) {
	if value != "" {
		w.line(key+" = "+quoted(value), comment)
	}
}

func (w *writer) list(margin, key string, values []string) {
	items := allQuoted(values)
	if line := margin + key + " = [" + strings.Join(items, ", ") + "]"; len(line) <= lineWidth {
		w.line(line, "")
		return
	}
	w.line(margin+key+" = [", "")
	line := ""
	for _, item := range items {
		if line != "" && len(margin+line+item)+3 > lineWidth {
			w.line(margin+" "+line, "")
			line = ""
		}
		line += " " + item + ","
	}
	w.line(margin+" "+line, "")
	w.line(margin+"]", "")
}

func (w *writer) line(text, comment string) {
	if comment != "" {
		text += "  # " + comment
	}
	w.WriteString(text + "\n")
}

func quoted(value string) string {
	if strings.Contains(value, `"`) && !strings.ContainsAny(value, "'\n\r") && strconv.CanBackquote(value) {
		return "'" + value + "'"
	}
	text, _ := toml.Marshal(value) // any string can be encoded
	return string(text)
}

func allQuoted(values []string) []string {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = quoted(value)
	}
	return items
}
