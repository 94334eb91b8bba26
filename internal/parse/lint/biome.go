package lint

import (
	"cmp"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// biome reads Biome's findings. Each has a heading with its place and rule, followed by a ruler.
type biome struct {
	*Findings
	// open is the finding whose message is still to come. inside is set until the finding's last line.
	open   *Finding
	inside bool
}

var (
	biomeHeading = pattern.New(`^(?:(.+?)(?::(\d+):(\d+))? )?([a-z][\w/]*)(?: +FIXABLE)? +━{3,}$`)
	biomeMessage = pattern.New(`^([×✖!⚠iℹ]) (.*)`)
)

func (b *biome) Read(l text.Line, _ bool) bool {
	if m := biomeHeading.Find(l.Text); m != nil {
		b.open, b.inside = nil, m[1] != ""
		if b.inside {
			b.open = &Finding{At: place.At(m[1], m[2]), Column: text.Number(m[3]), Rule: m[4]}
		}
		return b.inside
	}
	if b.inside = b.inside && (l.Indent > 0 || l.Text == ""); !b.inside {
		return false
	}
	switch m := biomeMessage.Find(l.Text); {
	case m == nil:
	case b.open != nil:
		b.open.Severity, b.open.Message = cmp.Or(markSeverities[m[1]], m[1]), m[2]
		if strings.HasPrefix(m[2], "Formatter would have printed") {
			b.open.Message = NotFormatted
		}
		b.Report(*b.open)
		b.open = nil
	case strings.Contains(m[2], " fix: "):
		b.addDetail(m[2])
	}
	return true
}
