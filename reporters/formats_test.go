package reporters_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/reporters"
)

const needsEscaping = `<a href="x">&amp; ]]> 100%0A, ::é`

// everyOutcome has each status, and text that each format must escape.
func everyOutcome() []checks.Result {
	started := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	return []checks.Result{
		{Name: "/", Kind: checks.Routes, Status: checks.Pass, Note: "200 (5B)", Started: started, Duration: 20 * time.Millisecond},
		{Name: "/old", Kind: checks.Routes, Status: checks.Pass, Started: started, Stale: "app.go changed"},
		{Name: "/orders", Kind: checks.Routes, Status: checks.Fail, Note: "302 to /login", Started: started},
		{
			Name: "unit", Kind: checks.Tests, Status: checks.Fail, Started: started, Duration: 1500 * time.Millisecond,
			Counts: checks.Counts{Passed: 7, Failed: 1, Unit: "tests"}, Warnings: []string{"1 fewer test"},
			Failures: []checks.Failure{{Name: needsEscaping, Path: "a,b.py", Line: 18, Message: needsEscaping, Detail: []string{"\x1b[31m- 1\x00", "+ 2"}}},
		},
		{Name: "eslint", Kind: checks.Lint, Status: checks.Fail, Started: started, Failures: []checks.Failure{
			{Path: "a.js", Line: 3, Rule: "semi", Message: "missing"},
			{Path: "a.js", Line: 3, Rule: "semi", Message: "extra", Minor: true},
			{Path: "../../outside.js", Line: 1, Message: "unused"},
		}},
		{Name: "tsc", Kind: checks.Lint, Status: checks.Skip, Note: "not touched", Started: started},
		{Name: "/cart", Kind: checks.DOM, Status: checks.Error, NotRun: true, Failures: []checks.Failure{{Message: "no browser"}}},
	}
}

func gitHubInWeb(w io.Writer, results []checks.Result) error {
	return reporters.GitHub(w, results, "web/")
}

func render(t rapid.TB, reporter func(io.Writer, []checks.Result) error, results []checks.Result) string {
	t.Helper()
	var out strings.Builder
	if err := reporter(&out, results); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func pipeThrough(t *testing.T, input, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin, cmd.Stderr, cmd.Env = strings.NewReader(input), &stderr, append(os.Environ(), "PYTHONUTF8=1")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &stderr)
	}
	return string(out)
}

func wantLines(t *testing.T, got string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, strings.Split(strings.TrimSuffix(got, "\n"), "\n")); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func asJSON(w io.Writer, results []checks.Result) error {
	return reporters.JSON(w, results)
}

func TestJSONAsJqReadsIt(t *testing.T) {
	const query = `[.version, .passed, .fresh], (.checks[] | [.name, .kind, .status, .fresh, .started, .duration_ms, .warnings, (.failures | length)]),
		(.checks[3] | .counts, .failures[0]), .checks[2].failures[0]`
	wantLines(t, pipeThrough(t, render(t, asJSON, everyOutcome()), testenv.Need(t, "jq"), "-c", query),
		`[1,false,false]`,
		`["/","routes","pass",true,"2026-01-02T03:04:05Z",20,[],0]`,
		`["/old","routes","pass",false,"2026-01-02T03:04:05Z",0,[],0]`,
		`["/orders","routes","fail",true,"2026-01-02T03:04:05Z",0,[],1]`,
		`["unit","tests","fail",true,"2026-01-02T03:04:05Z",1500,["1 fewer test"],1]`,
		`["eslint","lint","fail",true,"2026-01-02T03:04:05Z",0,[],3]`,
		`["tsc","lint","skip",true,"2026-01-02T03:04:05Z",0,[],0]`,
		`["/cart","dom","error",false,null,0,[],1]`,
		`{"passed":7,"failed":1,"skipped":0,"unit":"tests"}`,
		`{"name":"<a href=\"x\">&amp; ]]> 100%0A, ::é","path":"a,b.py","line":18,"message":"<a href=\"x\">&amp; ]]> 100%0A, ::é","detail":["\u001b[31m- 1\u0000","+ 2"]}`,
		`{"name":"/orders","path":"","line":0,"message":"302 to /login","detail":[]}`,
	)
}

func TestJUnitAsJunitparserReadsIt(t *testing.T) {
	const script = `
import sys, junitparser
report = junitparser.JUnitXml.fromstring(sys.stdin.buffer.read())
print(report.tests, report.failures, report.errors, report.skipped)
for suite in report:
    print(suite.name, suite.tests, suite.failures, suite.errors, suite.skipped, suite.time)
    for case in suite:
        print("", case.classname, case.name, *[(type(r).__name__, r.message, r.text) for r in case.result])
`
	wantLines(t, pipeThrough(t, render(t, reporters.JUnit, everyOutcome()), testenv.NeedPython(t, "junitparser"), "-c", script),
		"9 5 1 2",
		"routes 3 1 0 1 0.02",
		" routes /",
		" routes /old ('Skipped', 'STALE: app.go changed', None)",
		" routes /orders ('Failure', '302 to /login', '302 to /login')",
		"tests 1 1 0 0 1.5",
		" tests.unit "+needsEscaping+" ('Failure', '"+needsEscaping+"', 'a,b.py:18: "+needsEscaping+`\n- 1\\u0000\n+ 2')`,
		"lint 4 3 0 1 0.0",
		" lint.eslint a.js:3 semi ('Failure', 'missing', 'a.js:3: semi missing')",
		" lint.eslint a.js:3 semi (2) ('Failure', 'extra', 'a.js:3: semi extra')",
		" lint.eslint ../../outside.js:1 ('Failure', 'unused', '../../outside.js:1: unused')",
		" lint tsc ('Skipped', 'not touched', None)",
		"dom 1 0 1 0 0.0",
		" dom /cart ('Error', 'no browser', 'no browser')",
	)
}

func TestGitHubAnnotations(t *testing.T) {
	annotations, summary, _ := strings.Cut(render(t, gitHubInWeb, everyOutcome()), "## Route")
	wantLines(t, annotations,
		"::warning title=/old::STALE: app.go changed",
		"::error title=/orders::302 to /login",
		`::error file=web/a%2Cb.py,line=18,title=<a href="x">&amp; ]]> 100%250A%2C %3A%3Aé::a,b.py:18: <a href="x">&amp; ]]> 100%250A, ::é%0A- 1\u0000%0A+ 2`,
		"::warning title=unit::1 fewer test",
		"::error file=web/a.js,line=3,title=eslint::a.js:3: semi missing",
		"::warning file=web/a.js,line=3,title=eslint::a.js:3: semi extra",
		"::error title=eslint::../../outside.js:1: unused",
		"::error title=/cart::no browser",
	)
	if "## Route"+summary != reporters.Summary(everyOutcome()) {
		t.Errorf("the summary does not follow:\n%s", summary)
	}
}

func TestGitHubShowsTheTenMostUsefulAnnotations(t *testing.T) {
	lint := checks.Result{Name: "eslint", Kind: checks.Lint, Status: checks.Fail, Warnings: []string{"our own"}}
	for line := 1; line <= 30; line++ {
		lint.Failures = append(lint.Failures, checks.Failure{Path: "a.js", Line: line, Rule: "semi"}, checks.Failure{Path: "a.js", Line: line, Rule: "style", Minor: true})
	}
	lint.Failures = append(lint.Failures, checks.Failure{Path: "b.js", Line: 1, Rule: "rare"})
	last := checks.Result{Name: "tsc", Kind: checks.Lint, Status: checks.Fail, Failures: []checks.Failure{{Path: "c.ts", Line: 1}}}
	got := render(t, gitHubInWeb, []checks.Result{lint, last})
	for text, want := range map[string]int{"::error ": 10, "::warning ": 10, "file=web/b.js": 1, "file=web/c.ts": 1, "::our own": 1, "::43 more not annotated": 1} {
		if n := strings.Count(got, text); n != want {
			t.Errorf("%q occurs %d times, want %d:\n%s", text, n, want, got)
		}
	}
}

func TestNoTextBreaksAFormat(t *testing.T) {
	testenv.FixSeed(t)
	pieces := []string{"\n", "\r", "\u2028", "\u0085", "\x00", "\xff", "\ufffe", "\x1b[", "::error::", "::stop-commands::x", "##[group]", "]]>", "<", `"`, "%", " ", "a"}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		draw := func() string { return text.Draw(t, "text") }
		results := []checks.Result{{
			Name: draw(), Kind: rapid.SampledFrom(checks.Kinds()).Draw(t, "kind"), Status: checks.Fail, Note: draw(),
			Failures: []checks.Failure{{Name: draw(), Path: draw(), Line: 1, Rule: draw(), Message: draw(), Detail: []string{draw()}}},
		}}

		var report struct{ Passed *bool }
		if err := json.Unmarshal([]byte(render(t, asJSON, results)), &report); err != nil || *report.Passed {
			t.Errorf("JSON does not read as a failure: %v", err)
		}
		var document struct {
			Failures []struct{} `xml:"testsuite>testcase>failure"`
		}
		if err := xml.Unmarshal([]byte(render(t, reporters.JUnit, results)), &document); err != nil || len(document.Failures) != 1 {
			t.Errorf("JUnit has %d failures: %v", len(document.Failures), err)
		}
		// The runner trims a line before it looks for ::, and finds ##[ anywhere in the others.
		lines := strings.FieldsFunc(render(t, gitHubInWeb, results), func(r rune) bool { return r == '\n' || r == '\r' })
		isCommand := func(line string) bool {
			return strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[")
		}
		if !strings.HasPrefix(lines[0], "::error ") || slices.ContainsFunc(lines[1:], isCommand) {
			t.Errorf("want one command, got %q", lines)
		}
	})
}
