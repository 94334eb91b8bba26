package tests

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// boostTest reads Boost.Test, whose failures look like a compiler's errors.
type boostTest struct {
	Runner
	total  int
	failed map[string]bool
}

var (
	boostBanner  = pattern.New(`^Running (\d+) test cases?\.\.\.$`)
	boostFailure = pattern.New(`^(.+?)\((\d+)\): (?:fatal )?error: in "(.+?)": (.*)`)
	boostVerdict = pattern.New(`^\*\*\* (?:No errors|\d+ failures? (?:is|are)|Errors were) detected`)
)

func (b *boostTest) Read(l text.Line) bool {
	if total := boostBanner.Group(l.Raw); total != "" {
		b.begin()
		b.total, b.failed = text.Number(total), map[string]bool{}
	} else if b.startLine == 0 {
		return false
	} else if m := boostFailure.Find(l.Text); m != nil {
		if b.open(m[3]); len(b.failed) < explain.MaxFailures {
			b.failed[m[3]] = true
		}
		if b.keep(text.NewLine(m[4])); m[2] != "0" {
			b.keep(text.NewLine(m[1] + ":" + m[2]))
		}
	} else if boostVerdict.Matches(l.Text) {
		if strings.HasPrefix(l.Text, "*** No") {
			b.failed = nil // any failures were expected ones
		} else {
			b.UncountedFailure = true
		}
		b.Count(checks.Counts{Passed: max(0, b.total-len(b.failed)), Failed: len(b.failed), Unit: tally.Tests})
	} else if checkpoint, _, ok := strings.Cut(l.Text, ": last checkpoint"); ok {
		b.keep(text.NewLine(checkpoint))
		b.close()
	} else if l.Indent == 0 && !text.HasAnyPrefix(l.Text, "Mismatch ", "Collections ", "Failure occurred") {
		b.close()
		return false
	} else {
		return b.keep(l)
	}
	return true
}
