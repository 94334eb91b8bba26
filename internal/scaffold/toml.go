package scaffold

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

const lineWidth = 100

func (w *writer) writeEnv(env map[string]string) {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		pairs = append(pairs, name+" = "+quote(env[name]))
	}
	if len(pairs) > 0 {
		w.writeLine("env = { "+strings.Join(pairs, ", ")+" }", "")
	}
}

func (w *writer) writeTable(name, comment string) {
	w.writeLine("\n[["+name+"]]", comment)
}

func (w *writer) writeValue(key, value, comment string) {
	if value != "" {
		w.writeLine(key+" = "+quote(value), comment)
	}
}

func (w *writer) writeList(margin, key string, values []string) {
	items := quoteAll(values)
	if line := margin + key + " = [" + strings.Join(items, ", ") + "]"; len(line) <= lineWidth {
		w.writeLine(line, "")
		return
	}
	w.writeLine(margin+key+" = [", "")
	line := ""
	for _, item := range items {
		if line != "" && len(margin+line+item)+3 > lineWidth {
			w.writeLine(margin+" "+line, "")
			line = ""
		}
		line += " " + item + ","
	}
	w.writeLine(margin+" "+line, "")
	w.writeLine(margin+"]", "")
}

func (w *writer) writeLine(text, comment string) {
	if comment != "" {
		text += "  # " + comment
	}
	w.WriteString(text + "\n")
}

func quote(value string) string {
	if strings.Contains(value, `"`) && !strings.ContainsAny(value, "'\n\r") && strconv.CanBackquote(value) {
		return "'" + value + "'"
	}
	text, _ := toml.Marshal(value) // any string can be encoded
	return string(text)
}

func quoteAll(values []string) []string {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = quote(value)
	}
	return items
}
