package baseline

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/textfile"
)

func failed(kind checks.Kind, failures ...checks.Failure) []checks.Result {
	r := checks.Result{Name: "check", Kind: kind, Status: checks.Fail, Completion: checks.Complete, Failures: failures, Counts: checks.Counts{Failed: len(failures)}}
	if kind == checks.Tests {
		r.Counts.Unit = "tests"
	}
	return []checks.Result{r}
}

// listed returns the file that lists the results, as it is read back from its text.
func listed(t testing.TB, results []checks.Result) *File {
	t.Helper()
	var f File
	if refused := f.Record("check", results); len(refused) > 0 {
		t.Fatal(refused[0].Doubt)
	}
	again, err := Parse(f.Text())
	if err != nil {
		t.Fatalf("%v in:\n%s", err, f.Text())
	}
	return again
}

func passes(f *File, results []checks.Result) bool {
	judged, _ := f.Judge(Run{Check: "check"}, results)
	return checks.Passed(judged)
}

func TestAnyTextIsKnownAgainHoweverTheFileWasSaved(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "B", "7", " ", "  ", "|", " | ", `\`, `\|`, "\n", "\r", "\t", "#", "é", "\xff", "\u202e", "\u00a0", "<<<<<<< ", "\x00", versionLine + "9"}
	text := func() (s string) {
		for range random.IntN(6) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 500 {
		kind, failures := checks.Kinds()[random.IntN(4)], make([]checks.Failure, 1+random.IntN(5))
		for i := range failures {
			failures[i] = checks.Failure{Name: "t" + text(), Scope: text(), Path: "p" + text(), Rule: text(), Message: text()}
		}
		results := failed(kind, failures...)
		clean := listed(t, results).Text()
		lines := strings.Split(clean+clean+"\n  \n", "\n") // twice, as after a merge that keeps both sides
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		saved, _ := textfile.Decode([]byte("\ufeff" + strings.Join(lines, " \r\n")))
		f, err := Parse(saved)
		if err != nil || f.Text() != clean || !passes(f, results) {
			t.Fatalf("%+v: got the error %v, or another result, from:\n%s", failures, err, saved)
		}
		if passes(f, failed(kind, append(failures, failures[0])...)) {
			t.Fatalf("%+v: one more passes", failures)
		}
	}
}

func TestABadFileNamesItsLine(t *testing.T) {
	const start = versionLine + "1\n\n"
	for text, want := range map[string]string{
		start + "=======\n":                       "checks.baseline:3: a merge has left a conflict marker",
		start + "||||||| base\n":                  "checks.baseline:3: a merge",
		start + "lint | a | b.js | rule | text\n": "checks.baseline:3: cannot read this line",
		start + "lints | a | b.js | r | t | 1\n":  "checks.baseline:3: cannot read this line",
		start + "lint | a | b.js | r | t | 0\n":   "checks.baseline:3: the count",
		start + "tests | a | runs many tests\n":   "checks.baseline:3: cannot read this line",
		"lint | a | b.js | rule | text | 1\n":     "checks.baseline:1: the line with the format's version is missing",
		"what is this\n" + versionLine + "2\n":    "checks.baseline:2: a newer verify wrote this file, in format version 2",
		versionLine + "one\n":                     "checks.baseline:1: cannot read the format's version",
	} {
		if _, err := Parse(text); err == nil || !strings.HasPrefix(err.Error(), want) || !strings.Contains(err.Error(), "\nhint: ") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAFailureStaysKnownWhenOnlyItsCircumstancesChange(t *testing.T) {
	for _, c := range []struct {
		kind        checks.Kind
		before, now string
		isSame      bool
	}{
		{checks.Lint, "'x' is already declared in the upper scope on line 3 column 7.", "'x' is already declared in the upper scope on line 14 column 9.", true},
		{checks.Lint, "redefinition of unused 'os' from line 1", "redefinition of unused 'os' from line 22", true},
		{checks.Lint, "12-30 lines are duplicate of `b.go:40-58`", "15-33 lines are duplicate of `b.go:41-59`", true},
		{checks.Lint, "Method Cart#total is defined at both a.rb:3 and a.rb:9.", "Method Cart#total is defined at both a.rb:4 and a.rb:10.", true},
		{checks.Lint, "Unexpected token (3:14)", "Unexpected token (5:2)", true},
		{checks.Lint, "line too long (88 > 79 characters)", "line too long (92 > 79 characters)", true},
		{checks.Lint, "Class has too many lines. [192/100]", "Class has too many lines. [191/100]", true},
		{checks.Lint, "Function 'a1' has a complexity of 17. Maximum allowed is 8", "Function 'a1' has a complexity of 16. Maximum allowed is 8", true},
		{checks.Lint, "Function 'a1' has a complexity of 17. Maximum allowed is 8", "Function 'a2' has a complexity of 17. Maximum allowed is 8", false},
		{checks.Lint, "No magic number: 5.", "No magic number: 7.", false},
		{checks.Lint, "'a1' is not defined.", "'a2' is not defined.", false},
		{checks.Lint, "cannot find src/tmp/a", "cannot find src/tmp/b", false},
		{checks.Tests, "test_open[/tmp/pytest-of-ann/pytest-3/a.txt]", "test_open[/private/var/folders/x1/T/pytest-9/a.txt]", true},
		{checks.Tests, "TestGet/http://127.0.0.1:40123/a", "TestGet/http://127.0.0.1:51000/a", true},
		{checks.Tests, "test_repr[<Cart object at 0x7f3a2c0d5e80>]", "test_repr[<Cart object at 0x7f99aa0d1b20>]", true},
		{checks.Tests, "saves (12.5ms)", "saves (130ms)", true},
		{checks.Tests, "Cart#test_0003_adds", "Cart#test_0004_adds", true},
		{checks.Tests, "src/lib.rs - total (line 12)", "src/lib.rs - total (line 19)", true},
		{checks.Tests, "test_twice[2-4]", "test_twice[3-6]", false},
		{checks.Tests, "TestParse/5s", "TestParse/10s", false},
		{checks.Tests, "reads line 1", "reads line 2", false},
		{checks.Routes, "took 1.204s, over the max_time of 1s", "took 980ms, over the max_time of 1s", true},
		{checks.Routes, "request 0d5e8a3c-1111-4222-8333-9f0123456789 failed at 2026-01-02T03:04:05Z", "request 7aaaaaaa-1111-4222-8333-9f0123456789 failed at 2026-02-03T13:14:15Z", true},
		{checks.Routes, `lacks "Total"; the page says: 3 visitors`, `lacks "Total"; the page says: 4 visitors`, true},
		{checks.Routes, "json total is 2190, want 2640", "json total is 0, want 2640", false},
		{checks.Routes, "dial 10.0.0.4:5121 from port 8123 at 0x7f3a2b10", "dial 10.0.0.4:6000 from port 9001 at 0x11aa", true},
		{checks.DOM, `the page lacks the text "Total"; it shows "visitor 17"`, `the page lacks the text "Total"; it shows "visitor 18"`, true},
		{checks.DOM, "GET /assets/index-Bx3_a9Zk.js: 404", "GET /assets/index-7hQ0pLm2.js: 404", true},
	} {
		with := func(text string) []checks.Result {
			if c.kind == checks.Tests {
				return failed(c.kind, checks.Failure{Name: text})
			}
			return failed(c.kind, checks.Failure{Path: "a", Message: text})
		}
		if got := passes(listed(t, with(c.before)), with(c.now)); got != c.isSame {
			t.Errorf("%q after %q: passes is %v", c.now, c.before, got)
		}
	}
}

func TestAHigherExitCodeIsNotKnown(t *testing.T) {
	exiting := func(code int) []checks.Result {
		results := failed(checks.Lint, checks.Failure{Path: "a.js"})
		results[0].ExitCode = code
		return results
	}
	if passes(listed(t, exiting(0)), exiting(2)) || !passes(listed(t, exiting(20)), exiting(20)) || !passes(listed(t, exiting(20)), exiting(4)) {
		t.Error("only a code up to the listed one should pass")
	}
}

func TestACommentOfItsOwnOutlivesTheLineBelowIt(t *testing.T) {
	f, err := Parse(versionLine + "1\n# Ask before adding.\n\n# About a.\nlint | check | a | | | 1\nlint | check | b | | | 1\n")
	if err != nil {
		t.Fatal(err)
	}
	if f.Prune("check", failed(checks.Lint, checks.Failure{Path: "b"})); !strings.Contains(f.Text(), "# Ask") || strings.Contains(f.Text(), "# About") {
		t.Errorf("got:\n%s", f.Text())
	}
}

func TestANamesakeInAnotherFileIsNew(t *testing.T) {
	for _, pair := range [][2]checks.Failure{
		{{Scope: "a_test.py", Name: "test_total"}, {Scope: "b_test.py", Name: "test_total"}},
		{{Path: "a.test.js", Name: "adds"}, {Path: "b.test.js", Name: "adds"}},
	} {
		if passes(listed(t, failed(checks.Tests, pair[0])), failed(checks.Tests, pair[1])) {
			t.Errorf("%+v passes", pair[1])
		}
	}
}

func TestEqualFindingsSayThatTheNewOneIsInDoubt(t *testing.T) {
	at := func(line int) checks.Failure { return checks.Failure{Path: "a.js", Line: line, Message: "use let"} }
	judged, _ := listed(t, failed(checks.Lint, at(1), at(2))).Judge(Run{Check: "check"}, failed(checks.Lint, at(1), at(5), at(9)))
	if left := judged[0].Failures; len(left) != 1 || left[0].Line != 9 || len(left[0].Detail) != 1 || !strings.HasSuffix(left[0].Detail[0], "may be on line 1, 5") {
		t.Errorf("got %+v", left)
	}
}
