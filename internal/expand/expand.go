// Package expand replaces ${VAR} in the values of checks.toml.
package expand

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// A bare $VAR is not expanded, because JSON bodies and passwords contain dollar signs.
var reference = lazyre.New(`\$\$\{|\$\{[A-Za-z_][A-Za-z0-9_]*\}`)

// String replaces each ${VAR} with its value, and $${ with a literal ${.
// The error names the first variable that lookup does not know.
func String(s string, lookup func(name string) (string, bool)) (string, error) {
	return InContext(s, func(name, _ string) (string, bool) { return lookup(name) })
}

// InContext is String for a lookup that also gets the expanded text before the variable.
func InContext(s string, lookup func(name, before string) (string, bool)) (string, error) {
	if !strings.Contains(s, "${") {
		return s, nil
	}
	var expanded strings.Builder
	var unset error
	end := 0
	for _, span := range reference().FindAllStringIndex(s, -1) {
		expanded.WriteString(s[end:span[0]])
		text := s[span[0]:span[1]]
		if end = span[1]; text == "$${" {
			text = "${"
		} else if value, ok := lookup(nameIn(text), expanded.String()); ok {
			text = value
		} else {
			unset = cmp.Or(unset, fmt.Errorf("the variable %s is not set; export it, or write $${ for a literal ${", nameIn(text)))
		}
		expanded.WriteString(text)
	}
	return expanded.String() + s[end:], unset
}

// Names lists the variables that s refers to.
func Names(s string) (names []string) {
	_, _ = String(s, func(name string) (string, bool) {
		names = append(names, name)
		return "", true
	})
	return names
}

func nameIn(reference string) string {
	return reference[len("${") : len(reference)-len("}")]
}
