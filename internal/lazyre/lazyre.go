// Package lazyre defers compiling a regular expression until it is used,
// because a hook that finds nothing changed should pay for none of them.
package lazyre

import (
	"regexp"
	"sync"
	"testing"
)

// New returns a function that gives the compiled pattern.
func New(pattern string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compiled() // a bad pattern fails every test, not only one that reaches it
	}
	return compiled
}
