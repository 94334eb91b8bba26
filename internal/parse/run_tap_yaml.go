package parse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

var yamlKey = re(`^([\w ]+?) *:(?: +(.*))?$`)

// dissectTAP reads the comments or the YAML block below a failed test point.
func dissectTAP(lines []line) account {
	if start := slices.IndexFunc(lines, func(l line) bool { return l.text == "---" }); start >= 0 {
		lines = slices.Concat(fromYAML(lines[start+1:]), lines[:start])
	}
	return dissect(slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return strings.HasPrefix(l.text, "Failed test") }))
}

// fromYAML writes a block's fields as a runner would print them. Producers are
// too loose with YAML for a strict parser.
func fromYAML(lines []line) []line {
	fields := yamlFields(lines)
	if nested := yamlFields(fields["error"]); nested["message"] != nil {
		fields["error"], fields["name"] = nested["message"], nested["name"]
	}
	said := slices.Concat(fields["error"], fields["message"], fields["details"], fields["diff"])
	if name := fields["name"]; len(name) > 0 && len(said) > 0 {
		said[0] = newLine(name[0].text + ": " + said[0].text)
	}
	said = withValues(said, slices.Concat(fields["expected"], fields["wanted"]), slices.Concat(fields["actual"], fields["found"], fields["got"]))
	if at := yamlFields(fields["at"]); at["line"] != nil || at["lineNumber"] != nil {
		fields["at"] = []line{newLine(firstText(at["file"], at["fileName"]) + ":" + firstText(at["line"], at["lineNumber"]))}
	}
	stack := slices.DeleteFunc(slices.Concat(fields["stack"], fields["at"]), func(l line) bool {
		return len(said) > 0 && !isFrame(l.text)
	})
	if len(stack) > 0 {
		said = slices.DeleteFunc(said, func(l line) bool { return isFrame(l.text) }) // QUnit's message says where the test was declared
	}
	if declared := fields["location"]; len(declared) > 0 {
		file, _, _ := strings.Cut(declared[0].text, ":")
		if !slices.ContainsFunc(stack, func(l line) bool { return strings.Contains(l.text, file) }) {
			stack = append(stack, declared...)
		}
	}
	if len(said)+len(stack) == 0 {
		return lines
	}
	return append(said, stack...)
}

func firstText(a, b []line) string {
	return cmp.Or(slices.Concat(textsOf(a), textsOf(b), []string{""})...)
}

// yamlFields gives the lines of each key at the first line's indent.
func yamlFields(lines []line) map[string][]line {
	fields, key := map[string][]line{}, ""
	for _, l := range lines {
		m := yamlKey.find(l.text)
		switch {
		case m != nil && l.indent == lines[0].indent:
			key = m[1]
			if value := unquoted(m[2]); strings.Trim(value, "|>+-") != "" {
				fields[key] = []line{newLine(value)}
			}
		case l.text != "...":
			fields[key] = append(fields[key], l)
		}
	}
	return fields
}

func unquoted(value string) string {
	if plain, err := strconv.Unquote(value); err == nil && value[0] == '"' && !strings.Contains(plain, "\n") {
		return plain
	}
	if len(value) > 1 && (value[0] == '\'' || value[0] == '"') && value[len(value)-1] == value[0] {
		return value[1 : len(value)-1]
	}
	return value
}
