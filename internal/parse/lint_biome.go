package parse

import "strings"

// biome reads Biome's findings, each under a ruled heading with its place and rule.
type biome struct {
	*findings
	// open is the finding that waits for its message, and inside is set until its end.
	open   *finding
	inside bool
}

var (
	biomeHeading = re(`^(?:(.+?)(?::(\d+):(\d+))? )?([a-z][\w/]*)(?: +FIXABLE)? +━{3,}$`)
	biomeMessage = re(`^([×✖!⚠iℹ]) (.*)`)
)

func (b *biome) read(l line, _ bool) bool {
	if m := biomeHeading.find(l.text); m != nil {
		b.open, b.inside = nil, m[1] != ""
		if b.inside {
			b.open = &finding{at: place{path: m[1], line: number(m[2])}, column: number(m[3]), rule: m[4]}
		}
		return b.inside
	}
	if b.inside = b.inside && (l.indent > 0 || l.text == ""); !b.inside {
		return false
	}
	switch m := biomeMessage.find(l.text); {
	case m == nil:
	case b.open != nil:
		b.open.severity, b.open.message = frameSeverity(strings.ReplaceAll(m[1], "✖", "×")), m[2]
		if strings.HasPrefix(m[2], "Formatter would have printed") {
			b.open.message = notFormatted
		}
		b.report(*b.open)
		b.open = nil
	case strings.Contains(m[2], " fix: "):
		b.elaborate(m[2])
	}
	return true
}
