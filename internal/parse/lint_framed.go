package parse

import (
	"cmp"
	"slices"
	"strings"
)

// framed reads findings whose message stands above their place and source, as
// rustc, Clippy, Ruff, Oxlint, Deno, esbuild and Bandit print them.
type framed struct {
	*findings
	// heading is the last line that may be a finding's message.
	heading string
	open    *finding
}

var (
	framePlace   = re(`^(?:--> |[╭┌,][─-]+ ?\[? ?|Location: )(.+?):(\d+)(?::(\d+))?(?: ?\])?$`)
	frameHeading = re(`^(?:(error|warning|note|help|info|bug)(?:\[(.+?)\])?: |([×x⚠!☞]) (?:([\w@/-]+\([\w/-]+\)|TS\(\d+\)): )?|[✘▲X] \[(ERROR|WARNING)\] |>> Issue: \[(.+?)\] )(.*)`)
	namedHeading = re(`^([a-z]+(?:-[a-z]+)*): (?:\[\*\] )?(.*)`)
	frameLabel   = re(`^[|│·:] +(?:[|│] +)*(?:[-|_ ]*\^[-^ ]*?|[╰` + "`" + `][─-]+|-{2,}) +(\pL.*|` + "`" + `.*)`)
	frameAdvice  = re(`^(?:= )?((?:help|note|hint): .*)`)
	suggestion   = re(`^\d+ +[+~] +(\S.*)`)
	frameBody    = re(`^(?:[|│·:=╰` + "`" + `+-]|\d+ +[|│+~-]|\.\.\.)`)
	lintName     = re("#\\[(?:warn|deny|forbid|allow)\\(([\\w:]+)\\)\\]|index\\.html#(\\w+)")
	aboutLevel   = re("implied by `|on by default|to override `|for further information")
)

func (r *framed) read(l line, spent bool) bool {
	if spent {
		return false
	}
	if r.start(l) {
		return true
	}
	belongs := r.open != nil && r.follow(l)
	if !belongs {
		r.flush()
	}
	// A message may go on in indented lines.
	if l.text != "" && (l.indent < 3 || !frameHeading.matches(r.heading) || frameHeading.matches(l.text)) {
		r.heading = l.text
	}
	return belongs
}

// start opens a finding at its place, with the heading above it.
func (r *framed) start(l line) bool {
	m := framePlace.find(l.text)
	heading := r.heading
	if m == nil && startsWithAny(heading, "✘ [", "▲ [", "X [") {
		m = framePlace.find("--> " + strings.TrimSuffix(l.text, ":"))
	}
	if m == nil || heading == "" {
		return false
	}
	if r.open != nil && frameAdvice.matches(heading) {
		return true // the place of a note
	}
	r.flush()
	f := finding{at: place{path: m[1], line: number(m[2])}, column: number(m[3])}
	if h := frameHeading.find(heading); h != nil {
		f.severity, f.rule, f.message = frameSeverity(h[1]+h[3]+h[5]), h[2]+h[4]+h[6], h[7]
	} else if h := namedHeading.find(heading); h != nil {
		f.rule, f.message = h[1], h[2]
	} else {
		f.describe(heading)
	}
	r.open, r.heading = &f, ""
	return true
}

func frameSeverity(mark string) string {
	switch mark {
	case "×", "x", "ERROR":
		return "error"
	case "!", "☞", "help":
		return "warning"
	default:
		return mark
	}
}

// follow keeps a finding's labels and advice, and drops its source.
func (r *framed) follow(l line) bool {
	if m := lintName.find(l.text); m != nil {
		r.open.rule = cmp.Or(r.open.rule, m[1], "clippy::"+m[2])
	}
	text, detail := frameLabel.group(l.text)+frameAdvice.group(l.text), r.open.detail
	switch change := suggestion.group(l.text); {
	case change != "" && len(detail) > 0 && strings.HasPrefix(detail[len(detail)-1], "help: ") && !strings.HasSuffix(detail[len(detail)-1], "`"):
		detail[len(detail)-1] += " `" + change + "`"
	case text == "" || aboutLevel.matches(text) || len(detail) > maxExplanations:
	case strings.Contains(l.text, "^ "):
		r.open.detail = slices.Insert(detail, 0, text)
	default:
		r.open.detail = append(r.open.detail, text)
	}
	return text != "" || frameBody.matches(l.text) || l.indent > 2 && l.text != "" && !frameHeading.matches(l.text)
}

func (r *framed) flush() {
	if r.open != nil {
		r.report(*r.open)
		r.open = nil
	}
}
