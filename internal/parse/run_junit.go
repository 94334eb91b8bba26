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
	if strings.HasPrefix(l.raw, "JUnit version 4") {
		j.begin()
	} else if junitListing.matches(l.raw) && (j.begun > 0 || l.raw[0] == 'F') {
		j.listing = true
	} else if m := junitFigure.find(l.raw); m != nil {
		j.readFigure(number(m[1]), m[2], m[3])
	} else if !j.listing && j.begun == 0 {
		return false
	} else if title := junitTitle.group(l.text) + numbered.group(l.raw); title != "" && j.listing {
		j.open(javaTestName(title))
	} else if total := junitPassed.group(l.raw); total != "" {
		j.count(checks.Counts{Passed: number(total), Unit: unitTests})
	} else if junitFailed.matches(l.raw) {
		j.count(figuresOf(l.text).counts())
	} else if startsWithAny(l.raw, "FAILURES!!!", "Test run finished") {
		j.close()
		j.listing = false
	} else if !startsWithAny(l.text, "MethodSource [", "ClassSource [") {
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
