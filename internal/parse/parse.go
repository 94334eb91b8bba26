// Package parse turns what test runners, linters and servers print into failures.
package parse

import (
	"strings"

	"github.com/verify/verify/checks"
)

// Options say where the output was made. Both folders are absolute.
type Options struct {
	// Root is the project's folder, and Dir the command's.
	Root, Dir string
}

// Cause finds the exception or error in a server's log or a stack trace.
func Cause(log string, _ Options) (checks.Failure, bool) {
	for line := range strings.Lines(log) {
		if strings.Contains(strings.ToLower(line), "error") || strings.Contains(line, "panic") {
			return checks.Failure{Message: strings.TrimSpace(line)}, true
		}
	}
	return checks.Failure{}, false
}
