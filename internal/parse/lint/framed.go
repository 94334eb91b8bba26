package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// framed reads findings with the message above the place and a source excerpt, as rustc, Clippy, Ruff,
// Oxlint, Deno, esbuild and Bandit print them.
type framed struct {
	*Findings
	// heading is the last line that may be a finding's message.
	heading string
	open    *Finding
}

var (
	frameHeading  = pattern.New(`^(?:(error|warning|note|help|info|bug)(?:\[(.+?)\])?: |([×x⚠!☞]) (?:([\w@/-]+\([\w/-]+\)|TS\(\d+\)): )?|[✘▲X] \[(ERROR|WARNING)\] |>> Issue: \[(.+?)\] )(.*)`)
	namedHeading  = pattern.New(`^([a-z]+(?:-[a-z]+)*): (?:\[\*\] )?(.*)`) // rule-name: text
	frameHelp     = pattern.New(`^(?:= )?((?:help|note|hint): .*)`)
	suggestion    = pattern.New(`^\d+ +[+~] +(\S.*)`) // a changed line in a fix that rustc suggests
	frameBody     = pattern.New(`^(?:[|│·:=╰` + "`" + `+-]|\d+ +[|│+~-]|\.\.\.)`)
	lintName      = pattern.New("#\\[(?:warn|deny|forbid|allow)\\(([\\w:]+)\\)\\]|index\\.html#(\\w+)") // #[warn(unused)], or a link to Clippy's manual
	lintLevelNote = pattern.New("implied by `|on by default|to override `|for further information")
)

var markSeverities = map[string]string{"×": "error", "✖": "error", "x": "error", "ERROR": "error", "!": "warning", "☞": "warning", "help": "warning"}

func (r *framed) Read(l text.Line, claimed bool) bool {
	if claimed {
		return false
	}
	if r.start(l) {
		return true
	}
	belongs := r.open != nil && r.readBelow(l)
	if !belongs {
		r.flush()
	}
	// A message may continue on indented lines.
	if l.Text != "" && (l.Indent < 3 || !frameHeading.Matches(r.heading) || frameHeading.Matches(l.Text)) {
		r.heading = l.Text
	}
	return belongs
}

// start opens a finding if the line is a place. The heading above it is the message.
func (r *framed) start(l text.Line) bool {
	m := place.Arrow.Find(l.Text)
	heading := r.heading
	if m == nil && text.HasAnyPrefix(heading, "✘ [", "▲ [", "X [") {
		m = place.Arrow.Find("--> " + strings.TrimSuffix(l.Text, ":"))
	}
	if m == nil || heading == "" {
		return false
	}
	if r.open != nil && frameHelp.Matches(heading) {
		return true // this place belongs to a note
	}
	r.flush()
	r.claim(heading)
	f := Finding{At: place.At(m[1], m[2]), Column: text.Number(m[3])}
	if h := frameHeading.Find(heading); h != nil {
		mark := h[1] + h[3] + h[5]
		f.Severity, f.Rule, f.Message = cmp.Or(markSeverities[mark], mark), h[2]+h[4]+h[6], h[7]
	} else if h := namedHeading.Find(heading); h != nil {
		f.Rule, f.Message = h[1], h[2]
	} else {
		f.parseText(heading)
	}
	r.open, r.heading = &f, ""
	return true
}

// readBelow keeps a finding's labels and help, and drops its source excerpt.
func (r *framed) readBelow(l text.Line) bool {
	if m := lintName.Find(l.Text); m != nil {
		r.open.Rule = cmp.Or(r.open.Rule, m[1], "clippy::"+m[2])
	}
	s, detail := explain.CaretLabel.Group(l.Text)+frameHelp.Group(l.Text), r.open.Detail
	switch change := suggestion.Group(l.Text); {
	case change != "" && len(detail) > 0 && strings.HasPrefix(detail[len(detail)-1], "help: ") && !strings.HasSuffix(detail[len(detail)-1], "`"):
		detail[len(detail)-1] += " `" + change + "`"
	case s == "" || lintLevelNote.Matches(s) || len(detail) > maxDetail:
	case strings.Contains(l.Text, "^ "):
		r.open.Detail = slices.Insert(detail, 0, s)
	default:
		r.open.Detail = append(r.open.Detail, s)
	}
	return s != "" || frameBody.Matches(l.Text) || l.Indent > 2 && l.Text != "" && !frameHeading.Matches(l.Text)
}

func (r *framed) flush() {
	if r.open != nil {
		r.Report(*r.open)
		r.open = nil
	}
}
