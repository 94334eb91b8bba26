package parse

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/reporters"
)

// replayed is the log of a run, for reporters.ShowMatches.
type replayed struct {
	options Options
	output  string
}

func (replayed) Path(checks.Result) (path, whyNot string) { return "check.log", "" }

func (r replayed) Quote(result checks.Result, failures []checks.Failure) []checks.Quoted {
	return Quote(r.options, []byte(r.output), result.Counts, failures)
}

func (r replayed) result() checks.Result {
	p := New(r.options)
	_, _ = p.Write([]byte(r.output))
	report := p.Finish(exited(1))
	return checks.Result{Name: "check", Kind: checks.Tests, Status: checks.Fail, Counts: report.Counts, Failures: report.Failures}
}

// quoteOf returns the first failure whose name and place start with test.
func (r replayed) quoteOf(t *testing.T, test string) checks.Quoted {
	t.Helper()
	result := r.result()
	i := slices.IndexFunc(result.Failures, func(f checks.Failure) bool { return strings.HasPrefix(f.Name+"@"+f.Path, test) })
	if i < 0 {
		t.Fatalf("%s is not among %+v", test, result.Failures)
	}
	return r.Quote(result, result.Failures[i:i+1])[0]
}

func printingRuns(t *testing.T) (outputs map[string]string, sources fstest.MapFS) {
	archive, err := txtar.ParseFile("testdata/printed.txtar")
	if err != nil {
		t.Fatal(err)
	}
	outputs, sources = map[string]string{}, fstest.MapFS{}
	for _, file := range archive.Files {
		if strings.HasPrefix(file.Name, "cart") {
			sources[file.Name] = &fstest.MapFile{Data: file.Data}
		} else {
			outputs[file.Name] = string(file.Data)
		}
	}
	return outputs, sources
}

// printedBy gives the last quote's lines, after "~ " if it says that they may be other tests'.
func printedBy(q checks.Quoted) string {
	last, texts := q.Quotes[len(q.Quotes)-1], []string(nil)
	for _, line := range last.Lines {
		texts = append(texts, strings.TrimPrefix(line.Text, "print of "))
	}
	if last.Title != "printed:" {
		return "~ " + strings.Join(texts, ", ")
	}
	return strings.Join(texts, ", ")
}

func TestQuoteGivesWhatOneTestPrinted(t *testing.T) {
	const total, scriptTotal, pythonTotal = "total, stderr of total", "total, helper of total, stderr of total", "total, stderr of total, WARNING:root:log of total"
	outputs, sources := printingRuns(t)
	for _, c := range []struct{ command, test, want string }{
		{"go test ./...", "TestTotal@cart", "~ before, " + total},
		{"go test ./...", "TestTotal@tax", "~ other package"},
		{"go test ./...", "TestTotalTax", "~ tax"},
		{"go test ./...", "TestRows/two", "~ rows, row one, row two, row three"},
		{"go test ./...", "TestPanic", "~ panic"},
		{"go test ./...", "TestLeft", "~ before, " + total + ", tax, rows, row one, row two, row three, after, left 0, right 0, left 1, right 1"},
		{"go test -v ./...", "TestTotal@cart", total},
		{"go test -v ./...", "TestTotal@tax", "other package"},
		{"go test -v ./...", "TestTotalTax", "tax"},
		{"go test -v ./...", "TestRows/two", "rows, cart_test.go:24: log of rows, row two"},
		{"go test -v ./...", "TestPanic", "panic"},
		{"go test -v ./...", "TestLeft", "~ left 0, right 0, left 1, right 1"},
		{`go test -json ./cart -run "Total|Rows"`, "TestTotal@", total},
		{`go test -json ./cart -run "Total|Rows"`, "TestRows/three", "rows, cart_test.go:24: log of rows, row three"},
		{"pytest", "CartTest.test_total@", total + ", WARNING  root:test_cart.py:13 log of total"},
		{"pytest", "test_lines", "setup of lines, lines, teardown of lines"},
		{"pytest", "test_total[2]", "plain 2"},
		{"pytest -s -v --tb=short", "CartTest.test_total_tax", "tax"},
		{"pytest -s -v --tb=short", "test_lines", "setup of lines, lines, teardown of lines"},
		{"pytest -s -q --tb=short test_plain.py", "test_lines", "~ setup of lines, lines, Fteardown of lines, plain 1, Fprint of plain 2"},
		{"python3 -u -m unittest test_cart", "CartTest.test_total@", pythonTotal},
		{"python3 -u -m unittest test_cart", "CartTest.test_total_tax", "tax"},
		{"python3 -u -m unittest -b test_cart", "CartTest.test_total@", pythonTotal},
		{"python3 -u -m unittest -v test_cart", "CartTest.test_total@", pythonTotal},
		{"python3 -m unittest test_cart", "CartTest.test_total@", "~ .stderr of total, WARNING:root:log of total, before, total, tax, after"},
		{"jest test.js", "cart › has a total@", scriptTotal},
		{"jest test.js", "cart › has a total with tax", "tax"},
		{"jest cart.test.js", "cart › has a total@", scriptTotal},
		{"vitest run spec.mjs", "cart > has a total@", scriptTotal},
		{"vitest run spec.mjs", "cart > has a total with tax", "tax"},
		{"mocha cart.mocha.js", "cart has a total@", scriptTotal},
		{"mocha cart.mocha.js", "cart has a total with tax", "tax"},
		{"mocha -R dot cart.mocha.js", "cart has a total@", "~ before, " + scriptTotal + ", tax, after"},
		{"node20 --test", "cart > has a total@", "~ before, " + scriptTotal + ", tax, after"},
		{"node26 --test", "cart > has a total@", "~ before, " + scriptTotal + ", tax, after"},
		{"rspec", "Cart has a total", total},
		{"rspec", "Cart with tax has a total", "tax"},
		{"rspec -fd", "Cart has a total", total},
		{"rspec -fd", "Cart with tax has a total", "tax"},
		{"ruby cart_test.rb", "CartTest#test_total@", total},
		{"ruby cart_test.rb", "CartTest#test_total_tax", "tax"},
		{"ruby cart_test.rb -v", "CartTest#test_total@", total},
		{"ruby cart_test.rb, with Rails's reporter", "CartTest#test_total_tax", "tax"},
		{"cargo test --lib", "tests::total@", total},
		{"cargo test --lib -- --nocapture", "tests::total_tax", "~ before, " + total + ", tax"},
	} {
		prefixed := "[0] " + strings.ReplaceAll(strings.TrimSuffix(outputs[c.command], "\n"), "\n", "\n[1] another task\n[0] ") + "\n"
		for _, output := range []string{outputs[c.command], prefixed} {
			if output == prefixed && strings.Contains(c.command, "-json") {
				continue // events are read only at the start of a line
			}
			run := replayed{Options{Root: recordedRoot, Files: sources}, output}
			if got := printedBy(run.quoteOf(t, c.test)); got != c.want {
				t.Errorf("%s, %s (prefixed: %v):\n got %s\nwant %s", c.command, c.test, output == prefixed, got, c.want)
			}
		}
	}
}

func TestQuoteDoesNotGuessWhoPrinted(t *testing.T) {
	outputs, _ := printingRuns(t)
	for _, c := range []struct{ why, output, test string }{
		{"the source is not that of the run", outputs["jest test.js"], "cart › has a total with tax"},
		{"a print looks like a mark", strings.Replace(outputs["rspec"], "stderr of total", "...loading", 1), "Cart has a total"},
		{"a print hides a mark", strings.Replace(outputs["rspec"], "stderr of total\n", "no newline", 1), "Cart has a total"},
	} {
		if got := printedBy(replayed{Options{Root: recordedRoot}, c.output}.quoteOf(t, c.test)); !strings.HasPrefix(got, "~ before, ") || !strings.Contains(got, "tax") {
			t.Errorf("%s: %s", c.why, got)
		}
	}
}

func TestQuoteGivesTheWholeDiff(t *testing.T) {
	outputs, _ := printingRuns(t)
	for command, test := range map[string]string{"pytest": "test_lines", "python3 -u -m unittest -b test_cart": "CartTest.test_total@"} {
		quoted := replayed{Options{Root: recordedRoot}, outputs[command]}.quoteOf(t, test)
		for _, row := range []int{1, 3, 5, 7, 9, 11, 12, 14, 16, 18, 20, 22} {
			i := slices.IndexFunc(quoted.Quotes[0].Lines, func(l checks.QuotedLine) bool { return strings.Contains(l.Text, fmt.Sprintf("  'row %d'", row)) })
			if i < 0 {
				t.Fatalf("%s: row %d is not in %+v", command, row, quoted)
			}
			if line := quoted.Quotes[0].Lines[i]; !strings.HasSuffix(strings.Split(outputs[command], "\n")[line.Number-1], line.Text) {
				t.Errorf("%s: line %d of the log is not %q", command, line.Number, line.Text)
			}
		}
		if len(quoted.Detail) > 0 {
			t.Errorf("%s: the detail repeats the diff: %q", command, quoted.Detail)
		}
	}
}

func TestQuoteGivesWhatAGoTestLoggedBeforeItPanicked(t *testing.T) {
	outputs, _ := printingRuns(t)
	const entry, verdict = "    tax_test.go:12: rate 7\n", "--- FAIL: TestPanic (0.00s)\n"
	for command, lines := range map[string]string{"go test ./...": verdict + entry, "go test -v ./...": entry + verdict} {
		quoted := replayed{Options{Root: recordedRoot}, strings.Replace(outputs[command], verdict, lines, 1)}.quoteOf(t, "TestPanic")
		if got := quoted.Quotes[0].Lines; len(got) != 1 || got[0].Text != strings.TrimSpace(entry) {
			t.Errorf("%s: %+v", command, quoted)
		}
	}
}

// checkShown shows the first and the last failure of an output.
func checkShown(t interface{ Fatalf(string, ...any) }, output string) {
	run := replayed{Options{Root: recordedRoot}, output}
	result := run.result()
	if n := len(result.Failures); n > 2 {
		result.Failures = slices.Delete(result.Failures, 1, n-1)
	}
	shown := reporters.ShowMatches([]checks.Result{result}, "check", run)
	if err := testenv.ValidateShown(shown); err != nil {
		t.Fatalf("%v:\n%s", err, shown)
	}
}

func TestAnyLogIsShownWithinTheLimits(t *testing.T) {
	for _, r := range recordings(t) {
		if r.Kind == checks.Tests {
			checkShown(t, r.output)
		}
	}
	testenv.FixSeed(t)
	outputs := anyOutput(t)
	rapid.Check(t, func(t *rapid.T) { checkShown(t, outputs.Draw(t, "output")) })
}
