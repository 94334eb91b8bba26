package parse

import "strings"

// unittest reads Python's unittest, and Django's runner with it.
type unittest struct {
	runner
	// total is the number of tests, between the line that gives it and the verdict.
	total   int
	closing bool
	// failedTests holds the tests behind the failures, of which subtests may give several.
	failedTests map[string]bool
}

var (
	unittestTitle   = re(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ((\S+)(?: \(\S+\))?(.*))`)
	unittestRan     = re(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestVerdict = re(`^(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$`)
	unittestRunning = re(`^(test\w*) \([\w.]+\) \.\.\.`)
)

const unexpectedSuccess = "unexpected success: a test marked expectedFailure passed"

func (u *unittest) read(l line) bool {
	if m := unittestTitle.find(l.text); m != nil && strings.HasPrefix(u.previous, "==========") {
		u.open(m[2] + m[3])
		if l.text[0] == 'U' {
			u.keep(newLine(unexpectedSuccess))
		}
		if u.failedTests == nil {
			u.failedTests = map[string]bool{}
		}
		if len(u.failedTests) < keptAtMost && !startsWithAny(m[2], "setUp", "tearDown") {
			u.failedTests[strings.TrimSuffix(m[1], m[3])] = true
		}
	} else if total := unittestRan.group(l.text); total != "" {
		u.close()
		u.total, u.closing = number(total), true
	} else if m := unittestVerdict.find(l.text); m != nil && u.closing {
		u.finish(m[1])
	} else if name := unittestRunning.group(l.text); name != "" && u.body == nil {
		if u.begun == 0 {
			u.begin()
		}
		u.test = name
		return false
	} else {
		return u.keep(l)
	}
	return true
}

func (u *unittest) finish(totals string) {
	found := figuresOf(totals)
	failed := found["failed"]
	if u.pending == failed && len(u.failedTests) < keptAtMost {
		failed = len(u.failedTests)
	} else if u.pending < failed && strings.Contains(totals, "unexpected successes") {
		u.fail("", []line{newLine(unexpectedSuccess)}) // only Python 3.11 and later name the test
	}
	found["passed"] = max(0, u.total-failed-found["skipped"]-found["expected failures"])
	u.ran = u.ran || found["expected failures"] > 0
	u.count(found.counts())
	u.closing, u.failedTests = false, nil
}
