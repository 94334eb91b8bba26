package lint

import "github.com/verify/verify/internal/parse/text"

// A lintReader follows one layout of findings.
type Reader interface {
	// read reports whether the line belongs to a finding. spent is set when an earlier reader said so.
	Read(l text.Line, spent bool) bool
}

// lintReaders lists the layouts, the most particular first.
func Readers(f *Findings) []Reader {
	return []Reader{
		&limits{Findings: f},
		&biome{Findings: f},
		&shellcheck{Findings: f},
		&framed{Findings: f},
		&formatters{Findings: f},
		&annotations{Findings: f},
		&grouped{Findings: f},
		&diagnostics{Findings: f},
	}
}
