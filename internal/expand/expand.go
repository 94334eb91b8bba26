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
	if !strings.Contains(s, "${") {
		return s, nil
	}
	var unset error
	expanded := reference().ReplaceAllStringFunc(s, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name := match[len("${") : len(match)-len("}")]
		value, ok := lookup(name)
		if ok {
			return value
		}
		unset = cmp.Or(unset, fmt.Errorf("the variable %s is not set; export it, or write $${ for a literal ${", name))
		return match
	})
	return expanded, unset
}
