package reports_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/verify/verify/internal/parse"
	"github.com/verify/verify/internal/parse/text"
)

// parseReport returns a report file's note or counts, followed by one line for each failure.
func parseReport(t *testing.T, isLint bool, exit int, s string) string {
	t.Helper()
	p := parse.New(parse.Options{Root: "/home/dev/app", Lint: isLint, Files: fstest.MapFS{"src/a b.c": {}}})
	if err := p.AddReport(s); err != nil {
		return err.Error()
	}
	var ending parse.Ending
	if exit != 0 {
		ending.Failure = fmt.Sprintf("exit %d", exit)
	}
	report := p.Finish(ending)
	lines := []string{report.Note}
	if c := report.Counts; !isLint {
		lines[0] = fmt.Sprintf("%d passed, %d failed, %d skipped", c.Passed, c.Failed, c.Skipped)
	}
	for _, f := range report.Failures {
		lines = append(lines, text.Join(" ", f.Name, f.Place(), f.Rule, f.Message))
	}
	return strings.Join(lines, "\n")
}

func TestSARIFFollowsTheSpecification(t *testing.T) {
	const (
		tool = `"tool": {
			"driver": {"name": "lint", "globalMessageStrings": {"any": {"text": "global"}},
				"notifications": [{"id": "N", "defaultConfiguration": {"level": "error"}}],
				"rules": [{"id": "E", "defaultConfiguration": {"level": "error"}, "messageStrings": {"m": {"text": "{{{1}}} in [{0}](3)"}}}, {"id": "W"}]},
			"extensions": [{"guid": "AB", "rules": [{"id": "X", "defaultConfiguration": {"level": "error"}}]}]},
			"originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "TOP"}, "TOP": {"uri": "file:///home/dev/app/"},
				"BOX": {"uri": "file:///container/"}, "LOOP": {"uriBaseId": "LOOP"}},
			"artifacts": [{"location": {"uri": "a%20b.c", "uriBaseId": "SRC"}}], `
		override = `"invocations": [{"executionSuccessful": true, "ruleConfigurationOverrides": [{"descriptor": {"index": 1}, "configuration": {"level": "error"}}]}], `
	)
	results := func(each ...string) string {
		return `"results": [{"message": {"text": "bad"}, ` + strings.Join(each, `}, {"message": {"text": "bad"}, `) + `}]`
	}
	at := func(artifact string) string {
		return results(`"ruleId": "E", "locations": [{"physicalLocation": {"artifactLocation": ` + artifact + `, "region": {"startLine": 4}}}]`)
	}
	for run, want := range map[string]string{
		`"results": []`: "clean",
		results(`"ruleId": "W"`, `"ruleId": "unknown"`, `"ruleId": "E", "level": "note"`):                                       "3 warnings",
		results(`"ruleIndex": 0`, `"ruleIndex": 0`, `"ruleId": "E/sub", "ruleIndex": -1`):                                       "3 errors\nE bad\nE bad\nE/sub bad",
		results(`"rule": {"index": 0, "toolComponent": {"index": 0}}`, `"rule": {"index": 0, "toolComponent": {"guid": "ab"}}`): "2 errors\nX bad\nX bad",
		override + results(`"ruleId": "W"`): "1 error\nW bad",
		results(`"ruleId": "E", "kind": "pass"`, `"ruleId": "E", "kind": "review"`, `"level": "none"`):                               "clean",
		results(`"ruleId": "E", "baselineState": "absent"`, `"ruleId": "E", "suppressions": [{"kind": "inSource"}]`):                 "clean",
		results(`"ruleId": "E", "suppressions": [{"status": "rejected"}]`, `"ruleId": "E", "suppressions": []`):                      "2 errors\nE bad\nE bad",
		`"results": [{"ruleId": "E", "message": {"id": "m", "arguments": ["f", "{0}"]}}, {"ruleId": "E", "message": {"id": "any"}}]`: "2 errors\nE {{0}} in f\nE global",
		at(`{"index": 0}`): "1 error\nsrc/a b.c:4 E bad",
		at(`{"uri": "src/a%20b.c", "uriBaseId": "BOX"}`):                 "1 error\nsrc/a b.c:4 E bad",
		at(`{"uri": "x.c", "uriBaseId": "LOOP"}`):                        "1 error\nx.c:4 E bad",
		at(`{"uri": "file:/home/dev/app/x.c"}`):                          "1 error\nx.c:4 E bad",
		`"results": null`:                                                "1 error\nlint did not start its analysis: its report has no list of results",
		`"invocations": [{"executionSuccessful": true}]`:                 "clean",
		`"results": [], "invocations": [{"executionSuccessful": false}]`: "1 error\nlint did not finish, its report says",
		`"results": [], "invocations": [{"toolExecutionNotifications": [{"message": {"text": "slow"}}, {"descriptor": {"id": "N"}, "message": {"text": "crash"}}]}]`: "1 error\nN crash",
	} {
		if got := parseReport(t, true, 0, `{"version": "2.1.0", "runs": [{`+tool+run+`}]}`); got != want {
			t.Errorf("%s:\n%s\nwant:\n%s", run, got, want)
		}
	}
}

func TestJUnitDialects(t *testing.T) {
	twice := func(class, name string) string {
		start := `<testcase classname="` + class + `" name="` + name + `">`
		return start + `<failure message="once"/></testcase>` + start + `</testcase>`
	}
	retried := twice("shop.C", "a")
	for _, c := range []struct {
		attributes, cases string
		exit              int
		want              string
	}{
		{cases: `<error message="no database"/><testcase name="a"/>`, want: "1 passed, 1 failed, 0 skipped\ns no database"},
		{attributes: `errors="2"`, cases: `<testcase name="a"/>`, want: "1 passed, 2 failed, 0 skipped\ns the report counts 2 failures and describes none"},
		{attributes: `tests="6" skipped="2"`, want: "4 passed, 0 failed, 2 skipped"},
		{attributes: `tests="2" failures="1"`, cases: `<testsuite tests="2" failures="1"><testcase name="a" status="failed"/><testcase name="b"/></testsuite>`, want: "1 passed, 1 failed, 0 skipped\na failed"},
		{cases: `<testcase name="a" status="disabled"/><testcase name="b" status="run" result="skipped"/><testcase name="c"/>`, want: "1 passed, 0 failed, 2 skipped"},
		{attributes: `failures="1"`, cases: `<testcase name="a"><skipped type="todo"/><failure/></testcase><testcase name="b"/>`, want: "1 passed, 0 failed, 1 skipped"},
		{cases: `<testcase name="a"><flakyFailure message="once"><stackTrace>x</stackTrace></flakyFailure></testcase>`, want: "1 passed, 0 failed, 0 skipped"},
		{cases: `<testcase name="a"><failure message="first"/><rerunFailure message="again"/></testcase>`, want: "0 passed, 1 failed, 0 skipped\na first"},
		{cases: `<testcase name="a"><system-out><error>logged</error></system-out></testcase>`, want: "1 passed, 0 failed, 0 skipped"},
		{cases: retried, want: "1 passed, 0 failed, 0 skipped"},
		{cases: retried, exit: 1, want: "1 passed, 1 failed, 0 skipped\nC.a once"},
		{cases: twice("example.com/shop", "TestA"), want: "1 passed, 0 failed, 0 skipped"},
		{attributes: `failures="0"`, cases: twice("test", "a"), want: "1 passed, 0 failed, 0 skipped"},
		{attributes: `failures="1"`, cases: twice("test", "a"), want: "1 passed, 1 failed, 0 skipped\na once"},
		{cases: twice("src/a.test.js", "a"), want: "1 passed, 1 failed, 0 skipped\na once"},
		{cases: `<testcase classname="shop.C" name="a"/>` + retried, want: "2 passed, 1 failed, 0 skipped\nC.a once"},
	} {
		if got := parseReport(t, false, c.exit, `<testsuite name="s" `+c.attributes+`>`+c.cases+`</testsuite>`); got != c.want {
			t.Errorf("%+v:\n%s", c, got)
		}
	}
}

func TestCheckstyleSeveritiesAndExceptions(t *testing.T) {
	for entries, want := range map[string]string{
		`<error line="1" severity="ignore" message="a"/><error line="2" severity="info" message="b"/>`:       "1 warning",
		"<exception><![CDATA[java.lang.IllegalStateException: no parse\n\tat a.B.c(B.java:1)]]></exception>": "1 error\nA.java java.lang.IllegalStateException: no parse",
	} {
		if got := parseReport(t, true, 0, `<checkstyle><file name="A.java">`+entries+`</file></checkstyle>`); got != want {
			t.Errorf("%s:\n%s", entries, got)
		}
	}
}

func TestUnusableReportFiles(t *testing.T) {
	for content, want := range map[string]string{
		" \n":                     "is empty",
		"<testsuite><testcase>":   "is cut short",
		`{"numTotalTests": `:      "is not valid JSON",
		"<html></html>":           "is not JUnit, SARIF or checkstyle",
		`{"unrelated": "object"}`: "is not JUnit, SARIF or checkstyle",
	} {
		if got := parseReport(t, false, 0, content); got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}
