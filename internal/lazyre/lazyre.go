// Package lazyre compiles regular expressions on first use, which keeps start-up fast for hooks.
package lazyre

import (
	"regexp"
	"sync"
	"testing"
)

// New returns a function that compiles the pattern once and returns it.
func New(pattern string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compiled() // so that an invalid pattern fails every test
	}
	return compiled
}
