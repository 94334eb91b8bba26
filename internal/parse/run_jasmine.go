package parse

import "strings"

// jasmine reads Jasmine's console reporter.
type jasmine struct {
	runner
	started, listing bool
}

var jasmineTotals = re(`^\d+ specs?, \d+ failures?(?:, \d+ pending specs?)?$`)

func (j *jasmine) read(l line) bool {
	if j.started = j.started || l.raw == "Started"; !j.started {
		return false
	}
	switch title := numbered.group(l.raw); {
	case jasmineTotals.matches(l.raw):
		j.count(figuresOf(l.text).counts())
		j.started, j.listing = false, false
	case l.raw == "Failures:" || l.raw == "Pending:":
		j.close()
		j.listing = l.raw == "Failures:"
	case j.listing && title != "":
		j.open(title)
	case strings.HasPrefix(l.raw, "Suite error: "):
		j.open(strings.TrimPrefix(l.text, "Suite error: "))
		j.broken = true
	default:
		return j.keep(l)
	}
	return true
}
