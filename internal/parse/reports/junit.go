package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/tests"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/phrase"
)

type junitReport struct {
	*Reader
	counts checks.Counts
	// suites are the open suites, innermost last.
	suites []*junitSuite
	test   *junitCase
	failed []*junitCase
	// cases and failureElements count the test cases and the failures of any kind so far.
	cases, failureElements int
}

type junitSuite struct {
	*element
	// cases and failureElements are the report's counts at the start of the suite.
	cases, failureElements int
	// attempts holds the failed attempts of each case, by class, name, file and line. It holds nil once the case has passed.
	attempts map[[4]string][]*junitCase
}

type junitCase struct {
	attributes, suite map[string]string
	failures          []*element
	// parents are the names of the enclosing suites, if they are part of the test's name.
	parents                []string
	skipped, todo, retried bool
}

func (r *junitReport) start(e *element) bool {
	switch e.name {
	case "testsuites", "testsuite":
		r.suites = append(r.suites, &junitSuite{e, r.cases, r.failureElements, map[[4]string][]*junitCase{}})
	case "testcase":
		r.endCase()
		r.test = &junitCase{attributes: e.attributes, suite: r.suite().attributes}
		if _, failedInNode := e.attributes["failure"]; failedInNode || e.attributes["classname"] == "test" {
			for _, suite := range r.suites[1:] {
				r.test.parents = append(r.test.parents, suite.attributes["name"])
			}
		}
	case "failure", "error", "skipped", "system-out", "system-err", "flakyfailure", "flakyerror", "rerunfailure", "rerunerror":
		return true
	}
	return false
}

func (r *junitReport) suite() *junitSuite {
	return r.suites[len(r.suites)-1]
}

func (r *junitReport) end(e *element) {
	switch e.name {
	case "testsuites", "testsuite":
		r.endSuite()
	case "testcase":
		r.endCase()
	case "failure", "error":
		if r.failureElements++; r.test != nil {
			r.test.failures = append(r.test.failures, e)
		} else {
			r.failed = append(r.failed, &junitCase{suite: r.suite().attributes, failures: []*element{e}})
		}
	case "flakyfailure", "flakyerror":
		r.failureElements++
	case "skipped":
		if r.test != nil {
			r.test.skipped, r.test.todo = true, e.attributes["type"] == "todo"
		}
	}
}

func (r *junitReport) endCase() {
	c := r.test
	if r.test = nil; c == nil {
		return
	}
	r.cases++
	status := strings.ToLower(c.attributes["status"])
	if len(c.failures) == 0 && !c.skipped && slices.Contains([]string{"fail", "failed", "failure", "error", "errored"}, status) {
		c.failures, r.failureElements = []*element{{}}, r.failureElements+1
	}
	attempts, identity := r.suite().attempts, [4]string{c.attributes["classname"], c.attributes["name"], c.attributes["file"], c.attributes["line"]}
	earlier, seen := attempts[identity]
	outcome := checks.TestPassed
	switch {
	case len(c.failures) > 0 && !c.todo: // Node lists the failure of a todo test, although the run passes
		outcome = checks.TestFailed
		if r.failed = append(r.failed, c); (!seen || earlier != nil) && c.isRepeatARetry() {
			attempts[identity] = append(earlier, c)
		}
	case c.skipped || slices.Contains([]string{"disabled", "notrun", "skipped", "ignored", "pending", "todo"}, status) || c.attributes["result"] == "skipped":
		outcome = checks.TestSkipped
		r.counts.Skipped++
	default:
		for _, attempt := range earlier {
			attempt.retried = true
		}
		attempts[identity] = nil
		r.counts.Passed++
	}
	if !r.IsLint {
		r.List(c.file(), c.fullName(), outcome)
	}
}

// file returns the test's file, which Vitest gives as its class.
func (c *junitCase) file() string {
	if class := c.attributes["classname"]; strings.Contains(class, "/") && place.IsPath(class) {
		return class
	}
	return cmp.Or(c.attributes["file"], c.suite["file"])
}

// These match the class and name of a test that is a method or a Go function.
var (
	testMethod   = pattern.New(`^(?:[a-z]\w*\.)+[A-Z][\w$]* \w+(?:\(\))?$`)
	testFunction = pattern.New(`^[\w.-]+/\S+ Test[A-Z_]\S*$`)
)

// isRepeatARetry reports whether a later case with the same name must be a retry. That is so if the suite
// counts no failures, or if the language requires unique names.
func (c *junitCase) isRepeatARetry() bool {
	name := c.attributes["classname"] + " " + c.attributes["name"]
	return c.suite["failures"] == "0" && text.Number(c.suite["errors"]) == 0 || testMethod.Matches(name) || testFunction.Matches(name)
}

// endSuite falls back on the counts in a suite's attributes if the suite lists no test cases or no failures.
func (r *junitReport) endSuite() {
	suite := r.suite()
	stated := func(names ...string) (n int) {
		for _, name := range names {
			n += max(0, text.Number(suite.attributes[name]))
		}
		return n
	}
	failed := stated("failures", "errors")
	if failed > 0 && r.failureElements == suite.failureElements {
		message := "the report counts " + phrase.Count(failed, "failure") + " and describes none"
		r.failed = append(r.failed, &junitCase{suite: suite.attributes, failures: []*element{{attributes: map[string]string{"message": message}}}})
		r.counts.Failed, r.failureElements = r.counts.Failed+failed-1, r.failureElements+1
	}
	if r.cases == suite.cases && stated("tests") > 0 {
		skipped := stated("skipped", "skips", "disabled")
		r.counts.Skipped += skipped
		r.counts.Passed += max(0, stated("tests")-failed-skipped)
		r.cases++
	}
	if r.suites = r.suites[:len(r.suites)-1]; len(r.suites) == 0 {
		r.endReport()
	}
}

func (r *junitReport) endReport() {
	retries := 0
	for _, c := range r.failed {
		switch {
		case r.IsLint:
			c.addFindings(r.findings)
		case c.retried:
			retries++
			c.addFailure(&r.retried)
		default:
			r.counts.Failed++
			c.addFailure(&r.Runner)
		}
	}
	if r.counts.Unit = tally.Tests; !r.IsLint {
		r.Count(r.counts)
	}
	if retries > 0 {
		r.retried.Count(checks.Counts{Failed: retries, Unit: tally.Tests})
	}
}

// nodeWrapper matches the error that Node's reporter wraps around a test's error.
var nodeWrapper = pattern.New(`(?s)^\s*\[?Error(?: \[ERR_TEST_FAILURE\])?: .*?\n *cause: `)

// fullName returns the test's name with its class or suites, but not its file, module or package.
func (c *junitCase) fullName() string {
	name, class := cmp.Or(c.attributes["name"], c.suite["name"]), c.attributes["classname"]
	last := class[strings.LastIndexByte(class, '.')+1:]
	switch {
	case c.parents != nil:
		return tests.Qualify(c.parents, name)
	case last == "" || strings.Contains(name, last):
		return name
	case last[0] >= 'A' && last[0] <= 'Z' && !strings.Contains(class, " "):
		return last + "." + name
	case strings.Contains(class+name, " ") && !strings.Contains(class, name) && !place.IsPath(class) && class != "test": // Node's class is always test
		return class + " " + name
	default:
		return name
	}
}

func (c *junitCase) addFailure(r *tests.Runner) {
	test, failures := c.attributes, c.failures
	var lines []text.Line
	for _, e := range failures {
		lines = append(lines, text.Lines(nodeWrapper.Replace(string(e.text), ""))...)
	}
	// PHPUnit starts the text with the test's name.
	lines = slices.DeleteFunc(lines, func(l text.Line) bool { return strings.HasSuffix(l.Text, "::"+test["name"]) })
	r.TestFile = c.file()
	r.FailWith(c.fullName(), lines, func() checks.Failure {
		parsed := tests.ParseTAP(lines)
		if slices.ContainsFunc(lines, func(l text.Line) bool { return strings.HasPrefix(l.Raw, "E ") }) {
			parsed = tests.ParsePytest(lines)
		}
		if len(parsed.Message) == 0 {
			parsed.Message = explain.Parse(text.Lines(cmp.Or(failures[0].attributes["message"], failures[0].attributes["type"]))).Message
		}
		f := parsed.Failure(r.Project)
		if file := cmp.Or(test["file"], c.suite["file"]); f.Path == "" && file != "" {
			at := r.Project.Locate(place.At(file, test["line"]))
			f.Path, f.Line = at.Path, at.Line
		}
		return f
	})
}

var lineInText = pattern.New(`\b[Ll]ine:? (\d+)`)

// addFindings reads JUnit as linters write it: a suite for each file and a test case for each rule.
func (c *junitCase) addFindings(to *lint.Findings) {
	test := c.attributes
	for _, e := range c.failures {
		at, ok := place.Find(text.Shorten(test["classname"]+" "+e.attributes["message"]+" "+string(e.text), explain.MaxText))
		if !ok {
			at = place.At(cmp.Or(test["file"], c.suite["name"]), cmp.Or(test["line"], lineInText.Group(string(e.text))))
		}
		message := cmp.Or(e.attributes["message"], strings.TrimSpace(string(e.text)), "failed")
		to.Report(lint.Finding{At: at, Column: text.Number(test["column"]), Rule: rulePackage.Replace(test["name"], ""), Message: message})
	}
}
