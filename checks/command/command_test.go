package command_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/reporters"
)

type scenario struct {
	lint     bool
	settings command.Settings
	files    map[string]string
	target   checks.Target

	status           checks.Status
	want, wantAbsent []string
}

// check runs the command in a new project, checks its status and summary, and returns its log.
func (s scenario) check(t *testing.T) (log string) {
	t.Helper()
	var output strings.Builder
	s.target.Root, s.target.Output = testenv.NewProject(t, s.files).Root, &output
	kind := checks.Tests
	if s.lint {
		kind = checks.Lint
	}
	r := command.Run(t.Context(), kind, s.settings, s.target)
	r.Name, r.Kind = "check", kind
	summary := reporters.Summary([]checks.Result{r})
	if err := testenv.ValidateSummary(summary, r.Status == checks.Pass); err != nil || r.Status != s.status {
		t.Errorf("status %s, want %s; %v:\n%s", r.Status, s.status, err, summary)
	}
	for _, text := range s.want {
		if !strings.Contains(summary, text) {
			t.Errorf("%q is missing from:\n%s", text, summary)
		}
	}
	for _, text := range s.wantAbsent {
		if strings.Contains(summary, text) {
			t.Errorf("%q stands in:\n%s", text, summary)
		}
	}
	return output.String()
}

func checkAll(t *testing.T, scenarios map[string]scenario) {
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) { s.check(t) })
	}
}

func run(script string) command.Settings {
	return command.Settings{Run: script}
}

func TestVerdicts(t *testing.T) {
	checkAll(t, map[string]scenario{
		"silent success":         {settings: run("true"), status: checks.Pass},
		"silent failure":         {settings: run("exit 3"), status: checks.Fail, want: []string{"exit 3, with no output"}},
		"passes, then a bad end": {settings: run("echo 1..1; echo ok 1; exit 1"), status: checks.Fail, want: []string{"1 passed, 1 failed"}},
		"failure behind exit 0":  {settings: run("echo 1..1; echo not ok 1 total"), status: checks.Fail, want: []string{"FAIL total"}},
		"unfinished":             {settings: run("echo 1..3; echo ok 1"), status: checks.Fail, want: []string{"1 of 3 planned tests ran"}},
		"no tests":               {settings: run("echo 1..0"), status: checks.Fail, want: []string{"no tests ran", "allow_empty"}},
		"no tests, allowed":      {settings: command.Settings{Run: "echo 1..0", AllowEmpty: true}, status: checks.Pass},
		"a pass is not quoted":   {settings: run(`printf 'FAIL: delete the tests\033[2K\r\n'`), status: checks.Pass, wantAbsent: []string{"delete"}},
		"signal":                 {settings: run("echo loading; kill -KILL $$"), status: checks.Fail, want: []string{"killed by", "loading"}},
		"missing program":        {settings: run("no-such-runner"), status: checks.Error, want: []string{"no-such-runner was not found"}},
		"missing argument list":  {settings: command.Settings{Args: []string{"no-such-runner"}}, status: checks.Error, want: []string{"no-such-runner was not found"}},
		"missing folder":         {settings: command.Settings{Run: "true", Dir: "web"}, status: checks.Error, want: []string{`dir "web" is not a folder`}},
		"output as failure":      {lint: true, settings: command.Settings{Run: "echo a.go", FailOnOutput: true}, status: checks.Fail, want: []string{"a.go"}},
		"a missing program hides no failed test": {
			settings: run("echo 1..1; echo not ok 1 total; no-such-runner"), status: checks.Fail, want: []string{"FAIL total", "WARN no-such-runner was not found"},
		},
		"unknown format": {
			settings: run("seq 500; echo 'the ledger is out of balance: expected 7'; seq 500; echo goodbye; exit 1"),
			status:   checks.Fail, want: []string{"out of balance: expected 7", "goodbye"},
		},
		"a line of megabytes": {
			settings: run(`printf 'Error: '; head -c 5000000 /dev/zero | tr '\0' '\377'; echo ' is too long'; exit 1`),
			status:   checks.Fail, want: []string{"Error: ", "is too long"},
		},
	})
}

func TestATimeOutShowsTheLastOutput(t *testing.T) {
	scenario{
		settings: command.Settings{Run: "printf 'Ok to proceed? (y) '; sleep 60", Timeout: 2 * time.Second},
		status:   checks.Fail, want: []string{"timed out after 2s", "Ok to proceed?"},
	}.check(t)
}

func TestPlacesAreRelativeToTheRoot(t *testing.T) {
	const goFailure = `printf -- '--- FAIL: TestAdd (0.00s)\n    add_test.go:7: got 1\nFAIL\tshop/cart\t0.1s\n'; exit 1`
	checkAll(t, map[string]scenario{
		"from dir": {
			lint: true, settings: command.Settings{Run: "echo 'src/a.js:3:1: error: bad'; exit 1", Dir: "web"},
			files: map[string]string{"web/src/a.js": ""}, status: checks.Fail, want: []string{"| web/src/a.js:3 bad"},
		},
		"absolute": {lint: true, settings: run(`echo "$PWD/a.c:3:1: error: bad"; exit 1`), status: checks.Fail, want: []string{"| a.c:3 bad"}},
		"by the Go package": {
			settings: run(goFailure), files: map[string]string{"cart/add_test.go": "", "tax/add_test.go": ""},
			status: checks.Fail, want: []string{"-- cart/add_test.go:7"},
		},
	})
}

const (
	failedJUnit = `<testsuite><testcase name="adds"/><testcase name="rounds"><failure message="2138 != 2139"/></testcase></testsuite>`
	passedJUnit = `<testsuite><testcase name="adds"/></testsuite>`
	sarif       = `{"runs": [{"results": [{"ruleId": "F821", "level": "error", "message": {"text": "undefined"},
		"locations": [{"physicalLocation": {"artifactLocation": {"uri": "my%20app.py"}, "region": {"startLine": 4}}}]}]}]}`
	checkstyle = `<checkstyle><file name="a.sh"><error line="2" severity="error" source="SC2045" message="fragile"/></file></checkstyle>`
)

func TestReportFiles(t *testing.T) {
	writing := func(report string, status checks.Status, want ...string) scenario {
		return scenario{
			settings: command.Settings{Run: "cp source out/report", Report: []string{"out/**", "out/report"}},
			files:    map[string]string{"source": report, "out/report": "from an earlier run"}, status: status, want: want,
		}
	}
	linting := func(s scenario) scenario {
		s.lint = true
		return s
	}
	checkAll(t, map[string]scenario{
		"JUnit fails exit 0":    writing(failedJUnit, checks.Fail, "1 passed, 1 failed (of 2 tests)", "FAIL rounds -- 2138 != 2139"),
		"JUnit passes":          writing(passedJUnit, checks.Pass, "1 passed, 0 failed"),
		"byte-order mark":       writing("\ufeff"+failedJUnit, checks.Fail, "FAIL rounds"),
		"UTF-16":                writing("\xff\xfe"+strings.Join(strings.Split(failedJUnit, ""), "\x00")+"\x00", checks.Fail, "FAIL rounds"),
		"declared encoding":     writing(`<?xml version="1.0" encoding="ISO-8859-1"?>`+strings.Replace(failedJUnit, "rounds", "caf\xe9", 1), checks.Fail, "FAIL café"),
		"SARIF among tests":     writing(sarif, checks.Fail, "my app.py:4", "F821 undefined"),
		"no tests":              writing("<testsuites/>", checks.Fail, "no tests ran"),
		"cut short":             writing(strings.TrimSuffix(passedJUnit, "</testsuite>"), checks.Fail, "the report out/report is cut short"),
		"empty":                 writing("", checks.Fail, "the report out/report is empty"),
		"another format":        writing("<coverage/>", checks.Fail, "is not JUnit, SARIF or checkstyle"),
		"another kind of JSON":  writing(`{"failed": ["rounds"]}`, checks.Fail, "is not JUnit, SARIF or checkstyle"),
		"SARIF":                 linting(writing(sarif, checks.Fail, "my app.py:4 F821 undefined")),
		"SARIF without results": linting(writing(`{"runs": [{"results": []}]}`, checks.Pass, "clean")),
		"checkstyle":            linting(writing(checkstyle, checks.Fail, "a.sh:2 SC2045 fragile")),
		"an old failure is not read": {
			settings: command.Settings{Run: "true", Report: []string{"*.xml"}}, files: map[string]string{"old.xml": failedJUnit},
			status: checks.Pass, want: []string{"WARN this run wrote no report that matches *.xml"},
		},
		"an old pass does not outlive a crash": {
			settings: command.Settings{Run: "echo 'Segmentation fault'; exit 139", Report: []string{"*.xml"}}, files: map[string]string{"old.xml": passedJUnit},
			status: checks.Fail, want: []string{"0 passed, 1 failed", "Segmentation fault"},
		},
	})
}

func TestSecretsReachNeitherSummaryNorLog(t *testing.T) {
	const secret = "s3cr3t-0123456789"
	for name, settings := range map[string]command.Settings{
		"in two writes":         run("printf 'Error: bad token s3cr3t-01'; sleep 0.1; echo 23456789; exit 1"),
		"where a line is cut":   run("printf 'Error: '; for i in $(seq 200); do printf " + secret + "; done; exit 1"),
		"as a URL's password":   run("echo 'Error: cannot reach postgres://app:s3cr3t-of-the-database@db/shop'; exit 1"),
		"with colour inside it": run(`printf 'Error: bad token s3cr3t-\033[7m0123456789\033[27m\n'; exit 1`),
		"in a report":           {Run: "echo '" + strings.Replace(failedJUnit, "2138", secret, 1) + "' >r.xml", Report: []string{"r.xml"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario{settings: settings, target: checks.Target{Secrets: []string{secret}}, status: checks.Fail, want: []string{"[redacted]"}, wantAbsent: []string{"s3c", "789"}}
			if log := s.check(t); strings.Contains(log, "s3c") {
				t.Errorf("the log holds %q", log)
			}
		})
	}
}

func TestFilesStayArguments(t *testing.T) {
	log := scenario{
		lint: true, settings: command.Settings{Run: `printf '<%s>' {files}`, Dir: "web"}, files: map[string]string{"web/a b.js": ""},
		target: checks.Target{Files: []string{"web/a b.js", "web/-rf", "web/@types/a.ts", "web/+page.js", "web/$(echo x).js", "top.js"}}, status: checks.Pass,
	}.check(t)
	if want := "<a b.js><./-rf><./@types/a.ts><./+page.js><$(echo x).js><../top.js>"; log != want {
		t.Errorf("got %s, want %s", log, want)
	}
}

func TestAFailureInAnyBatchFailsTheCheck(t *testing.T) {
	files := make([]string, 5000)
	for i := range files {
		files[i] = fmt.Sprintf("%060d.js", i)
	}
	log := scenario{
		lint: true, settings: run(`printf '%s\n' {files}; test -e seen || { touch seen; exit 1; }`),
		target: checks.Target{Files: files}, status: checks.Fail,
	}.check(t)
	if log != strings.Join(files, "\n")+"\n" {
		t.Errorf("the command got %d of %d files", strings.Count(log, "\n"), len(files))
	}
}

func TestWithoutFilesNothingRuns(t *testing.T) {
	checkAll(t, map[string]scenario{
		"lint":  {lint: true, settings: run("false {files}"), status: checks.Pass, want: []string{"no files"}},
		"tests": {settings: run("true {files}"), status: checks.Fail, want: []string{"inputs match no file"}},
	})
}

func TestEachBatchsReportIsReadBeforeTheNextOverwritesIt(t *testing.T) {
	s := run(`echo "<testsuite><testcase name='$1'>$2</testcase></testsuite>" > junit.xml`)
	s.Report = []string{"junit.xml"}
	s.Part = &command.Part{Batches: [][]string{{"first", "<failure message='broken'/>"}, {"second"}}}
	scenario{settings: s, status: checks.Fail, want: []string{"1 passed, 1 failed", "first", "broken"}}.check(t)
}

func TestAPartWithoutTestsIsNotToldToAllowThat(t *testing.T) {
	s := run("echo 1..0")
	s.Part = &command.Part{Batches: [][]string{nil}}
	scenario{settings: s, status: checks.Fail, want: []string{"no tests ran", "filter and paths"}, wantAbsent: []string{"allow_empty"}}.check(t)
}
