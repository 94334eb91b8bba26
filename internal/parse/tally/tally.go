// Package tally reads the counts in test runners' summaries, and adds counts up.
package tally

import (
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

// Units of checks.Counts.
const (
	Tests    = "tests"
	Packages = "packages"
)

// Figures holds the numbers in a runner's summary, keyed by the Outcome of the word beside each.
type Figures map[string]int

var (
	numberFirst = pattern.New(`(\d+) +(?:(?:tests?|specs?|examples?|scenarios?|test cases?) +(passed|failed|skipped|successful|ignored|pending|aborted|todo|complete$)|((?:expected |unexpected |known )?[A-Za-z]+))`)
	partOfTotal = pattern.New(`^(\d+) of (\d+) `)
	// outsideTotal matches the tests that ExUnit leaves out of its total.
	outsideTotal = pattern.New(` \(\d+ excluded\)$`)
	// runnerCounts matches the counts of Cucumber and ExUnit, and notRun their words for a test that did not run.
	runnerCounts = pattern.New(`^\d+ (?:scenarios?|(?:doc)?tests?|propert(?:y|ies))\b`)
	notRun       = pattern.New(`(\d) (?:excluded|invalid|undefined)\b`)
	wordFirst    = pattern.New(`((?:expected |unexpected |Tests )?[A-Za-z]+)(?: ?[:=] *|\s+)(\d+)\b`)
)

// Parse reads the figures in "3 passed, 1 failed" or "Tests: 4, Failures: 1".
func Parse(s string) Figures {
	found, s := Figures{}, partOfTotal.Replace(outsideTotal.Replace(s, ""), "$2 total, $1 ")
	if runnerCounts.Matches(s) {
		s = notRun.Replace(s, "$1 skipped")
	}
	numbersFirst, wordsFirst := numberFirst.Regexp().FindAllStringSubmatch(s, 20), wordFirst.Regexp().FindAllStringSubmatch(s, 20)
	if len(wordsFirst) > len(numbersFirst) {
		for _, m := range wordsFirst {
			found[Outcome(m[1])] += text.Number(m[2])
		}
		return found
	}
	for _, m := range numbersFirst {
		found[Outcome(m[2]+m[3])] += text.Number(m[1])
	}
	return found
}

// Outcome maps a runner's word to "passed", "failed", "skipped" or "total". Other words are only lower-cased.
func Outcome(word string) string {
	switch word = strings.ToLower(word); word {
	case "passed", "passing", "pass", "passes", "successful", "success", "successes", "succeeded", "complete", "ok":
		return "passed"
	case "failed", "failing", "fail", "failure", "failures", "error", "errors", "errored", "cancelled", "unexpected successes":
		return "failed"
	case "skipped", "skip", "skips", "pending", "pendings", "ignored", "incomplete", "omissions", "canceled", "aborted":
		return "skipped"
	case "total", "test", "tests", "tests run", "run", "runs", "example", "examples", "spec", "specs", "scenario", "scenarios", "doctest", "doctests", "property", "properties":
		return "total"
	default:
		return word
	}
}

// Counts converts the figures. If the passes are not stated, it derives them from the total.
func (f Figures) Counts() checks.Counts {
	c := checks.Counts{Passed: f["passed"], Failed: f["failed"], Skipped: f["skipped"], Unit: Tests}
	if _, stated := f["passed"]; !stated {
		c.Passed = max(0, f["total"]-c.Failed-c.Skipped-f["todo"])
	}
	return c
}

// Sum adds up the figures, whatever their words.
func (f Figures) Sum() (n int) {
	for _, figure := range f {
		n += figure
	}
	return n
}

func (f Figures) countOutcomes() (n int) {
	for _, word := range []string{"passed", "failed", "skipped", "total"} {
		if _, stated := f[word]; stated {
			n++
		}
	}
	return n
}

// Sum adds two counts. The result has no unit if their units differ.
func Sum(a, b checks.Counts) checks.Counts {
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
	// Summary matches a line that looks like a runner's final counts.
	Summary = pattern.New(`(?i)\d+ +(?:\w+ +){0,2}(?:passed|passing|failed|failing|failures?|success(?:es|ful)?|succeeded|skipped)\b|\b(?:total|passed|passing|pass|failed|failures|skipped|successes)(?: ?[:=] *|\t)\d+|\| PASS \d+ \]|\bTests: succeeded \d|^\d+ (?:tests? complete$|scenarios? \()|^(?:Ok|Fail): +\d+$`)
	// CoverageLimit matches the notice of a missed coverage limit, which fails a run even if all tests pass.
	CoverageLimit = pattern.New(`(?:[Cc]overage|COVERAGE)\b.*\b(?:not met|not reached|does not meet|(?:is )?(?:below|less than) (?:the )?(?:expected |required )?(?:minimum|threshold|fail-under))|threshold .*not met`)
	// unlabelledCounts matches the summary of a passing Catch2 run, and a row of CUnit's table.
	unlabelledCounts = pattern.New(`^(?:All tests passed \(\d+ assertions? in (\d+) test cases?\)|tests +\d+ +\d+ +(\d+) +(\d+) +\d+)$`)
	// scenarioCounts matches the counts of Cucumber and behave, which any number of suggested steps may follow.
	scenarioCounts = pattern.New(`^\d+ scenarios? (?:\(|passed, )`)
	dartCounts     = pattern.New(`^\d+:\d\d \+(\d+)(?: ~(\d+))?(?: -(\d+))?: (?:All tests passed!|Some tests failed\.)$`)
	denoOutput     = pattern.New(`^------- (?:p[\w-]+test )?output -------$`)
	// karmaSkipped captures the skips, which Karma's last line leaves out.
	karmaSkipped  = pattern.New(`\): Executed \d+ of \d+ .*\(skipped (\d+)\)`)
	leadingFigure = pattern.New(`^\W*(?:\d+ +\pL|(?:[\w ]+: +)?\w+ ?[:=] *\d+$|\w+: +\d)`)
	otherUnit     = pattern.New(`(?i)^(?:\[\w+\] )?\W*(?:\d+ )?(?:assertions?|steps?|tasks?|snapshots?|features?|suites?|files?|test (?:suites|files))\b|^ℹ `)
)

// StatesFailure reports whether a line is a summary that counts a failure.
func StatesFailure(s string) bool {
	return Summary.Matches(s) && Parse(s)["failed"] > 0
}

// summaryWindow is how many lines from the end a summary may be, unless a list of failures follows it.
const summaryWindow = 15

// Guess finds the counts in the output of a runner that has no reader.
func Guess(lines []text.Line) (checks.Counts, bool) {
	if counts, ok := sumParts(lines); ok {
		return counts, true
	}
	found, checkMarks, inOutput := Figures{}, 0, false
	for i, l := range lines {
		// Deno marks what a test prints.
		if inOutput = inOutput && !strings.HasSuffix(l.Raw, " output end -----") || denoOutput.Matches(l.Raw); inOutput {
			continue
		}
		if text.HasAnyPrefix(l.Text, "✔ ", "✓ ") {
			checkMarks++
		}
		if m := unlabelledCounts.Find(l.Text); m != nil {
			found["passed"], found["failed"] = text.Number(m[1]+m[2]), text.Number(m[3])
		}
		if m := dartCounts.Find(l.Text); m != nil {
			found["passed"], found["skipped"], found["failed"] = text.Number(m[1]), text.Number(m[2]), text.Number(m[3])
		}
		if skipped := karmaSkipped.Group(l.Text); skipped != "" {
			found["skipped"] = text.Number(skipped)
			continue
		}
		if len(l.Text) >= 200 || !Summary.Matches(l.Text) || otherUnit.Matches(l.Text) {
			continue
		}
		switch stated := Parse(l.Text); {
		case stated.countOutcomes() > 1 && stated.Counts().Total() == 0 && len(found) > 0: // ignore a later summary of all zeros
		case i < len(lines)-summaryWindow && !scenarioCounts.Matches(l.Text):
			if (stated.countOutcomes() > 2 || strings.Contains(l.Text, " completed, ")) && stated["failed"] > 0 {
				found = stated
			}
		case stated.countOutcomes() > 1 || leadingFigure.Matches(l.Text): // not a log's "retry 3 failed"
			maps.Copy(found, stated)
		}
	}
	_, passed := found["passed"]
	_, total := found["total"]
	_, failed := found["failed"]
	switch {
	case passed && total && !failed:
		found["failed"] = max(0, found["total"]-found["passed"]-found["skipped"]-found["todo"])
	case total && found["total"] > 0 && found["total"] == found["skipped"] && slices.ContainsFunc(lines, func(l text.Line) bool { return runnerCounts.Matches(l.Text) }):
		passed = true
	case failed && !passed && !total && checkMarks > 0:
		found["passed"], passed = checkMarks, true
	}
	return found.Counts(), passed || total && failed
}

var (
	dotnetProject = pattern.New(`^(?:Passed|Failed|Skipped)! +- (Failed: +\d+, Passed: +\d+, Skipped: +\d+), `)
	proveFile     = pattern.New(`^\S+ +\(Wstat: .* Tests: \d+ Failed: (\d+)\)$`)
	proveTotal    = pattern.New(`^Files=\d+, Tests=(\d+), `)
)

// sumParts adds up the counts that dotnet test prints for each project, and prove for each file that failed.
func sumParts(lines []text.Line) (sum checks.Counts, found bool) {
	failedInFiles := 0
	for _, l := range lines {
		failedInFiles += text.Number(proveFile.Group(l.Raw))
		if figures := dotnetProject.Group(l.Raw); figures != "" {
			sum, found = Sum(sum, Parse(figures).Counts()), true
		} else if total := proveTotal.Group(l.Raw); total != "" {
			sum, found = Sum(sum, Figures{"total": text.Number(total), "failed": failedInFiles}.Counts()), true
			failedInFiles = 0
		}
	}
	return sum, found
}

// BySeverity counts the errors and the warnings among failures, including the omitted ones.
func BySeverity(findings []checks.Failure) (errors, warnings int) {
	for _, f := range findings {
		if f.Minor {
			warnings += 1 + f.More
		} else {
			errors += 1 + f.More
		}
	}
	return errors, warnings
}
