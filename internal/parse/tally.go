package parse

import (
	"maps"
	"strings"

	"github.com/verify/verify/checks"
)

const (
	unitTests    = "tests"
	unitPackages = "packages"
)

// figures are the numbers in a runner's closing lines, by the word beside each.
type figures map[string]int

var (
	numberFirst = re(`(\d+) +(?:(?:tests?|specs?|examples?|scenarios?|test cases?) +(passed|failed|skipped|successful|ignored|pending|aborted|todo|complete$)|((?:expected |unexpected |known )?[A-Za-z]+))`)
	partOfTotal = re(`^(\d+) of (\d+) `)
	wordFirst   = re(`((?:expected |unexpected |Tests )?[A-Za-z]+)(?: ?[:=] *|\s+)(\d+)\b`)
)

// figuresOf reads "3 passed, 1 failed" as well as "Tests: 4, Failures: 1".
func figuresOf(text string) figures {
	found, text := figures{}, partOfTotal.replace(text, "$2 total, $1 ")
	a, b := numberFirst.compiled().FindAllStringSubmatch(text, 20), wordFirst.compiled().FindAllStringSubmatch(text, 20)
	if len(b) > len(a) {
		for _, m := range b {
			found[meaning(m[1])] += number(m[2])
		}
		return found
	}
	for _, m := range a {
		found[meaning(m[2]+m[3])] += number(m[1])
	}
	return found
}

// meaning maps the runners' words to "passed", "failed", "skipped" and "total".
func meaning(word string) string {
	switch word = strings.ToLower(word); word {
	case "passed", "passing", "pass", "passes", "successful", "success", "successes", "succeeded", "complete", "ok":
		return "passed"
	case "failed", "failing", "fail", "failure", "failures", "error", "errors", "errored", "cancelled", "unexpected successes":
		return "failed"
	case "skipped", "skip", "skips", "pending", "pendings", "ignored", "incomplete", "omissions", "aborted":
		return "skipped"
	case "total", "test", "tests", "tests run", "run", "runs", "example", "examples", "spec", "specs":
		return "total"
	default:
		return word
	}
}

// counts derives the passes from the total where a runner does not state them.
func (f figures) counts() checks.Counts {
	c := checks.Counts{Passed: f["passed"], Failed: f["failed"], Skipped: f["skipped"], Unit: unitTests}
	if _, stated := f["passed"]; !stated {
		c.Passed = max(0, f["total"]-c.Failed-c.Skipped-f["todo"])
	}
	return c
}

// outcomes is how many of the figures count tests.
func (f figures) outcomes() (n int) {
	for _, word := range []string{"passed", "failed", "skipped", "total"} {
		if _, stated := f[word]; stated {
			n++
		}
	}
	return n
}

// sum adds counts. It has no unit when theirs differ.
func sum(a, b checks.Counts) checks.Counts {
	unit := a.Unit
	switch {
	case a.Total() == 0 && b.Unit != "":
		unit = b.Unit
	case b.Total() > 0 && b.Unit != unit:
		unit = ""
	}
	return checks.Counts{Passed: a.Passed + b.Passed, Failed: a.Failed + b.Failed, Skipped: a.Skipped + b.Skipped, Unit: unit}
}

var (
	closingFigures = re(`(?i)\d+ +(?:\w+ +){0,2}(?:passed|passing|failed|failing|failures?|success(?:es|ful)?|succeeded|skipped)\b|\b(?:total|passed|passing|pass|failed|failures|skipped)(?: ?[:=] *|\t)\d+|\| PASS \d+ \]|^\d+ tests? complete$|^(?:Ok|Fail): +\d+$`)
	// unlabelled are the counts of a passing Catch2, and a row of CUnit's table.
	unlabelled    = re(`^(?:All tests passed \(\d+ assertions? in (\d+) test cases?\)|tests +\d+ +\d+ +(\d+) +(\d+) +\d+)$`)
	leadingFigure = re(`^\W*(?:\d+ +\pL|(?:[\w ]+: +)?\w+ ?[:=] *\d+$|\w+: +\d)`)
	otherUnit     = re(`(?i)^(?:\[\w+\] )?\W*(?:\d+ )?(?:assertions?|steps?|tasks?|snapshots?|features?|suites?|files?|test (?:suites|files))\b`)
)

func statesFailure(text string) bool {
	return closingFigures.matches(text) && figuresOf(text)["failed"] > 0
}

// closingLines is how near the end a runner's counts stand, unless its failures follow them.
const closingLines = 15

// guessCounts reads the closing lines of a runner that has no reader.
func guessCounts(lines []line) (checks.Counts, bool) {
	found, ticks := figures{}, 0
	for i, l := range lines {
		if startsWithAny(l.text, "✔ ", "✓ ") {
			ticks++
		}
		if m := unlabelled.find(l.text); m != nil {
			found["passed"], found["failed"] = number(m[1]+m[2]), number(m[3])
		}
		if len(l.text) >= 200 || !closingFigures.matches(l.text) || otherUnit.matches(l.text) {
			continue
		}
		switch stated := figuresOf(l.text); {
		case stated.outcomes() > 1 && stated.counts().Total() == 0 && len(found) > 0: // a reporter's own zeros
		case i < len(lines)-closingLines:
			if (stated.outcomes() > 2 || strings.Contains(l.text, " completed, ")) && stated["failed"] > 0 {
				found = stated
			}
		case stated.outcomes() > 1 || leadingFigure.matches(l.text): // not a log's "retry 3 failed"
			maps.Copy(found, stated)
		}
	}
	_, passed := found["passed"]
	_, total := found["total"]
	_, failed := found["failed"]
	switch {
	case passed && total && !failed:
		found["failed"] = max(0, found["total"]-found["passed"]-found["skipped"]-found["todo"])
	case failed && !passed && !total && ticks > 0:
		found["passed"], passed = ticks, true
	}
	return found.counts(), passed || total && failed
}
