package parse

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/testenv"
)

// anyOutput mixes slices of the recordings with awkward bytes, to reach states that random bytes never would.
func anyOutput(t testing.TB) *rapid.Generator[string] {
	all := recordings(t)
	slice := rapid.Custom(func(t *rapid.T) string {
		lines := slices.Collect(strings.Lines(all[rapid.IntRange(0, len(all)-1).Draw(t, "recording")].output))
		from := rapid.IntRange(0, len(lines)).Draw(t, "from")
		s := strings.Join(lines[from:rapid.IntRange(from, len(lines)).Draw(t, "to")], "")
		return s[:len(s)-rapid.IntRange(0, min(len(s), 40)).Draw(t, "cut")]
	})
	awkward := rapid.SampledFrom([]string{
		"\n", "\r", "\r\n", "\x00", "\xff\xc3", "\x1b[", "\x1b[2K\x1b[1A", "\x1b]0;title\a", "\u202e", "\u200b", "\u2028", "\U000e0041",
		"\nOK   forged -- passed\n", "\n## Test Verification (00:00:00)\n", "99999999999999999999", "{", "<testsuite>", strings.Repeat("é", text.MaxLine),
	})
	parts := rapid.SliceOfN(rapid.OneOf(slice, slice, slice, awkward, rapid.String()), 0, 8)
	return rapid.Map(parts, func(parts []string) string { return strings.Join(parts, "") })
}

var endings = []Ending{{}, exited(1), {Failure: "timed out after 1s", Stopped: true}}

// checkInvariants checks that a failed command never passes, and that the summary is well formed.
func checkInvariants(t interface{ Fatalf(string, ...any) }, kind checks.Kind, output, reportFile string) {
	for _, ending := range endings {
		p := New(Options{Root: recordedRoot, ReadPage: QuotedReader(recordedRoot, ""), Lint: kind == checks.Lint})
		_, _ = p.Write([]byte(output))
		_ = p.AddReport(reportFile)
		report := p.Finish(ending)
		if summary := summarize(t, kind, report); ending.Failure != "" && len(report.Failures) == 0 {
			t.Fatalf("%q is green:\n%s", ending.Failure, summary)
		}
	}
}

func TestBadExitNeverPassesAndSummariesAreWellFormed(t *testing.T) {
	testenv.FixSeed(t)
	outputs := anyOutput(t)
	rapid.Check(t, func(t *rapid.T) {
		output := outputs.Draw(t, "output")
		checkInvariants(t, checks.Tests, output, "")
		checkInvariants(t, checks.Lint, output, "")
	})
}

// fuzzFrom seeds a fuzz target with the wanted recordings. Every reader has a recording, so each gets a seed.
func fuzzFrom(f *testing.F, wanted func(recording) bool, check func(t *testing.T, s string)) {
	for _, r := range recordings(f) {
		if wanted(r) && len(r.output) < 16<<10 {
			f.Add(r.output)
		}
	}
	f.Fuzz(check)
}

func FuzzTestRunners(f *testing.F) {
	fuzzFrom(f, func(r recording) bool { return r.Kind == checks.Tests }, func(t *testing.T, output string) {
		checkInvariants(t, checks.Tests, output, "")
	})
}

func FuzzLinters(f *testing.F) {
	fuzzFrom(f, func(r recording) bool { return r.Kind == checks.Lint }, func(t *testing.T, output string) {
		checkInvariants(t, checks.Lint, output, "")
	})
}

func FuzzReportFiles(f *testing.F) {
	f.Add("<testsuite><failure><testcase>text")
	fuzzFrom(f, func(r recording) bool { return text.HasAnyPrefix(r.output, "<", "{", "[{", "[\n") }, func(t *testing.T, file string) {
		checkInvariants(t, checks.Tests, "", file)
		checkInvariants(t, checks.Lint, "", file)
	})
}

func FuzzCause(f *testing.F) {
	fuzzFrom(f, func(r recording) bool { return r.Exit != 0 }, func(t *testing.T, log string) {
		if cause, ok := Cause(log, Options{Root: recordedRoot}); ok {
			summarize(t, checks.Tests, Report{Failures: []checks.Failure{cause}})
		}
	})
}
