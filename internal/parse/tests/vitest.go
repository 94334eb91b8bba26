package tests

import (
	"cmp"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// vitest reads Vitest's default, verbose and dot reporters.
type vitest struct {
	Runner
	// listing is set within the list of failures at the end of a run.
	listing bool
	// sameError names the tests listed directly above the open one, which share its error.
	sameError []string
}

var (
	vitestBanner  = pattern.New(`^RUN +v\d\S* (.+)`)
	vitestHeading = pattern.New(`^⎯+ (.+?) ⎯+$`)
	vitestTitle   = pattern.New(`^FAIL +(?:\|.+?\| +|\S+  +)?(\S.*?)(?: > (.+)| \[ .+ \])?$`)
	vitestTotals  = pattern.New(`^Tests +(\d+ \w+.*\(\d+\)|no tests)$`)
	vitestErrors  = pattern.New(`^Errors +(\d+) errors?$`)
)

func (v *vitest) Read(l text.Line) bool {
	switch dir, heading, title := vitestBanner.Group(l.Text), vitestHeading.Group(l.Text), vitestTitle.Find(l.Text); {
	case dir != "":
		v.begin()
		v.Project.Enter(dir)
	case heading != "":
		v.End()
		if v.listing, v.File = true, ""; !text.HasAnyPrefix(heading, "Failed ", "Unhandled Errors") {
			v.open("")
		}
	case title != nil && v.listing:
		v.readTitle(title[1], cmp.Or(title[2], title[1]))
	case strings.HasPrefix(v.Previous, "Test Files ") && vitestTotals.Matches(l.Text):
		v.countWithFiles(tally.Parse(vitestTotals.Group(l.Text)), tally.Parse(strings.TrimPrefix(v.Previous, "Test Files ")))
		v.listing, v.File = false, ""
	case strings.HasPrefix(v.Previous, "Tests ") && vitestErrors.Matches(l.Text):
		v.addCounts(checks.Counts{Failed: text.Number(vitestErrors.Group(l.Text)), Unit: tally.Tests})
	case v.listing && text.HasAnyPrefix(l.Text, "⎯⎯", "This error originated in", "Test Files "):
		v.End()
	case v.startLine > 0 && strings.HasPrefix(l.Text, "No test files found"):
		v.Count(checks.Counts{Unit: tally.Tests})
		return false
	default:
		return v.keep(l)
	}
	return true
}

func (v *vitest) readTitle(file, name string) {
	if v.body != nil && v.body.Len() == 0 && len(v.sameError) < explain.MaxFailures {
		v.sameError, v.title = append(v.sameError, v.title), name
		return
	}
	v.End()
	v.open(name)
	v.File = file
}

func (v *vitest) End() {
	for _, name := range v.sameError {
		if v.body != nil {
			v.Fail(name, v.body.Lines())
		}
	}
	v.sameError = nil
	v.close()
}
