package tests

import (
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// jasmine reads Jasmine's console reporter.
type jasmine struct {
	Runner
	started, listing bool
}

var jasmineTotals = pattern.New(`^\d+ specs?, \d+ failures?(?:, \d+ pending specs?)?$`)

func (j *jasmine) Read(l text.Line) bool {
	if j.started = j.started || l.Raw == "Started"; !j.started {
		return false
	}
	switch title := numberedTitle.Group(l.Raw); {
	case jasmineTotals.Matches(l.Raw):
		j.Count(tally.Parse(l.Text).Counts())
		j.started, j.listing = false, false
	case l.Raw == "Failures:" || l.Raw == "Pending:":
		j.close()
		j.listing = l.Raw == "Failures:"
	case j.listing && title != "":
		j.open(title)
	case strings.HasPrefix(l.Raw, "Suite error: "):
		j.open(strings.TrimPrefix(l.Text, "Suite error: "))
		j.UncountedFailure = true
	default:
		return j.keep(l)
	}
	return true
}

var jasmineMessage = pattern.New(`^Message:$`)
