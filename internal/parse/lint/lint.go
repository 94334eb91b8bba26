// Package lint reads the findings of linters, formatters and compilers. Each layout has a file.
package lint

import "github.com/verify/verify/internal/parse/text"

// A Reader recognises one layout of findings.
type Reader interface {
	// Read reports whether the line belongs to a finding. claimed is set if an earlier reader took it.
	Read(l text.Line, claimed bool) bool
}

// Readers returns a reader for each layout, most specific first. A new layout adds a row here.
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
