package tests

import (
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// unittest reads Python's unittest and Django's test runner.
type unittest struct {
	Runner
	// total is the number in the "Ran 3 tests" line, which precedes the verdict.
	total         int
	awaitsVerdict bool
	// failedTests holds the distinct failed tests, because subtests can give one test several failures.
	failedTests map[string]bool
	// awaited is the method and the path of the test whose verdict is still to come.
	awaited [2]string
}

var (
	unittestTitle   = pattern.New(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ((\S+)(?: \((\S+)\))?(.*))`)
	unittestRan     = pattern.New(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestVerdict = pattern.New(`^(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$`)
	unittestRunning = pattern.New(`^(test\w*) \(([\w.]+)\) \.\.\.`)
	// Before Python 3.11, a test whose subtest fails gets no verdict, and the next starts on its line.
	unittestStarted = pattern.New(`^(?:test\w* \([\w.]+\) \.\.\. )*(test\w*) \(([\w.]+)\)(?: \.\.\.|$)`)
	unittestOutcome = pattern.New(`(?:^|\.\.\. )(?:(ok|FAIL|ERROR)|(skipped) .*|(expected failure))$`)
)

const unexpectedSuccess = "unexpected success: a test marked expectedFailure passed"

func (u *unittest) Read(l text.Line) bool {
	if u.body == nil && (u.awaited[0] != "" || strings.HasPrefix(l.Text, "test")) {
		u.readOutcome(l.Text)
	}
	if m := unittestTitle.Find(l.Text); m != nil && strings.HasPrefix(u.Previous, "==========") {
		u.open(withClass(m[2], m[3]) + m[4])
		u.TestFile = moduleFile(m[2], m[3])
		if l.Text[0] == 'U' {
			u.keep(text.NewLine(unexpectedSuccess))
		}
		if len(u.failedTests) < explain.MaxFailures && !text.HasAnyPrefix(m[2], "setUp", "tearDown") {
			u.failedTests[strings.TrimSuffix(m[1], m[4])] = true
		}
	} else if total := unittestRan.Group(l.Text); total != "" {
		u.close()
		u.total, u.awaitsVerdict = text.Number(total), true
	} else if m := unittestVerdict.Find(l.Text); m != nil && u.awaitsVerdict {
		u.finish(m[1])
	} else if m := unittestRunning.Find(l.Text); m != nil && u.body == nil {
		if u.startLine == 0 {
			u.begin()
		}
		u.test = withClass(m[1], m[2])
		return false
	} else {
		return u.keep(l)
	}
	return true
}

// readOutcome lists a test under -v. Its docstring, its output or its subtests may stand before the verdict.
func (u *unittest) readOutcome(s string) {
	if m := unittestStarted.Find(s); m != nil {
		u.awaited = [2]string{m[1], m[2]}
	}
	if method, path := u.awaited[0], u.awaited[1]; method != "" && unittestOutcome.Matches(s) {
		u.ListWord(moduleFile(method, path), withClass(method, path), strings.Replace(unittestOutcome.Group(s), "expected failure", "skipped", 1))
		u.awaited = [2]string{}
	}
}

// moduleFile returns the file of the module that holds a method, or that did not load.
func moduleFile(method, path string) string {
	module := strings.TrimSuffix(path, "."+method)
	if strings.HasSuffix(module, "._FailedTest") {
		module = method
	} else if !strings.HasSuffix(method, "Module") {
		module = module[:max(0, strings.LastIndexByte(module, '.'))]
	}
	if module == "" || module == "__main__" {
		return ""
	}
	return strings.ReplaceAll(module, ".", "/") + ".py"
}

// withClass names a method as pytest does, because classes often share their methods' names. The path is
// "module.Class", to which Python 3.11 adds the method.
func withClass(method, path string) string {
	path = strings.TrimSuffix(path, "."+method)
	class := path[strings.LastIndex(path, ".")+1:]
	if class == "_FailedTest" && !strings.Contains(method, ".") {
		return method + ".py" // a test function may have its module's name
	}
	if !strings.Contains(path, ".") || class == "_FailedTest" || strings.HasSuffix(method, "Module") {
		return method
	}
	return class + "." + method
}

func (u *unittest) finish(totals string) {
	found := tally.Parse(totals)
	failed := found["failed"]
	if u.newFailures == failed && len(u.failedTests) < explain.MaxFailures {
		failed = len(u.failedTests)
	} else if u.newFailures < failed && strings.Contains(totals, "unexpected successes") {
		u.Fail("", []text.Line{text.NewLine(unexpectedSuccess)}) // only Python 3.11 and later name the test
	}
	found["passed"] = max(0, u.total-failed-found["skipped"]-found["expected failures"])
	u.ranUncounted = u.ranUncounted || found["expected failures"] > 0
	u.Count(found.Counts())
	u.awaitsVerdict, u.failedTests = false, map[string]bool{}
}
