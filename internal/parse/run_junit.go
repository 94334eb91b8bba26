package parse

import (
	"strings"

	"github.com/verify/verify/checks"
)

// junitConsole reads JUnit 4's JUnitCore and the console launcher of later versions.
type junitConsole struct {
	runner
	listing bool
	totals  figures
}

var (
	junitListing = re(`^(?:Failures \(\d+\)|There (?:was|were) \d+ failures?):$`)
	junitTitle   = re(`^JUnit [\w ]+:(.+)`)
	junitPassed  = re(`^OK \((\d+) tests?\)$`)
	junitFailed  = re(`^Tests run: \d+,  Failures: \d+$`)
	junitFigure  = re(`^\[ +(\d+) (tests|containers) (\w+) +\]$`)
)

func (j *junitConsole) read(l line) bool {
	switch figure := junitFigure.find(l.raw); {
	case strings.HasPrefix(l.raw, "JUnit version 4"):
		j.begin()
	case junitListing.matches(l.raw) && (j.begun > 0 || l.raw[0] == 'F'):
		j.listing = true
	case figure != nil:
		j.readFigure(number(figure[1]), figure[2], figure[3])
	default:
		return (j.listing || j.begun > 0) && j.readRun(l)
	}
	return true
}

func (j *junitConsole) readRun(l line) bool {
	switch title, passed := junitTitle.group(l.text)+numbered.group(l.raw), junitPassed.group(l.raw); {
	case title != "" && j.listing:
		j.open(javaTestName(title))
	case passed != "":
		j.count(checks.Counts{Passed: number(passed), Unit: unitTests})
	case junitFailed.matches(l.raw):
		j.count(figuresOf(l.text).counts())
	case startsWithAny(l.raw, "FAILURES!!!", "Test run finished"):
		j.close()
		j.listing = false
	case !startsWithAny(l.text, "MethodSource [", "ClassSource ["):
		return j.keep(newLine(strings.Replace(l.raw, "    => ", "", 1)))
	}
	return true
}

func (j *junitConsole) readFigure(n int, unit, word string) {
	if j.totals == nil {
		j.totals = figures{}
	}
	if unit == "containers" {
		j.broken = j.broken || word == "failed" && n > 0
	} else if j.totals[meaning(word)] += n; word == "failed" {
		j.count(j.totals.counts())
		j.totals = nil
	}
}
