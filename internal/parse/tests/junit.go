package tests

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// junitConsole reads JUnit 4's JUnitCore and the console launcher of later versions.
type junitConsole struct {
	Runner
	listing bool
	figures tally.Figures
}

var (
	junitListing = pattern.New(`^(?:Failures \(\d+\)|There (?:was|were) \d+ failures?):$`)
	junitTitle   = pattern.New(`^JUnit [\w ]+:(.+)`)
	junitPassed  = pattern.New(`^OK \((\d+) tests?\)$`)
	junitFailed  = pattern.New(`^Tests run: \d+,  Failures: \d+$`)
	junitFigure  = pattern.New(`^\[ +(\d+) (tests|containers) (\w+) +\]$`)
)

func (j *junitConsole) Read(l text.Line) bool {
	switch figure := junitFigure.Find(l.Raw); {
	case strings.HasPrefix(l.Raw, "JUnit version 4"):
		j.begin()
	case junitListing.Matches(l.Raw) && (j.startLine > 0 || l.Raw[0] == 'F'):
		j.listing = true
	case figure != nil:
		j.readFigure(text.Number(figure[1]), figure[2], figure[3])
	default:
		return (j.listing || j.startLine > 0) && j.readRun(l)
	}
	return true
}

func (j *junitConsole) readRun(l text.Line) bool {
	switch title, passed := junitTitle.Group(l.Text)+numberedTitle.Group(l.Raw), junitPassed.Group(l.Raw); {
	case title != "" && j.listing:
		j.open(javaTestName(title))
	case passed != "":
		j.Count(checks.Counts{Passed: text.Number(passed), Unit: tally.Tests})
	case junitFailed.Matches(l.Raw):
		j.Count(tally.Parse(l.Text).Counts())
	case text.HasAnyPrefix(l.Raw, "FAILURES!!!", "Test run finished"):
		j.close()
		j.listing = false
	case !text.HasAnyPrefix(l.Text, "MethodSource [", "ClassSource ["):
		return j.keep(text.NewLine(strings.Replace(l.Raw, "    => ", "", 1)))
	}
	return true
}

func (j *junitConsole) readFigure(n int, unit, word string) {
	if j.figures == nil {
		j.figures = tally.Figures{}
	}
	if unit == "containers" {
		j.UncountedFailure = j.UncountedFailure || word == "failed" && n > 0
	} else if j.figures[tally.Outcome(word)] += n; word == "failed" {
		j.Count(j.figures.Counts())
		j.figures = nil
	}
}
