package parse

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
)

// anyOutput splices stretches of the recordings with hostile bytes, which takes
// readers into states that random bytes never reach.
func anyOutput(t testing.TB) *rapid.Generator[string] {
	all := recordings(t)
	stretch := rapid.Custom(func(t *rapid.T) string {
		lines := slices.Collect(strings.Lines(all[rapid.IntRange(0, len(all)-1).Draw(t, "recording")].output))
		from := rapid.IntRange(0, len(lines)).Draw(t, "from")
		text := strings.Join(lines[from:rapid.IntRange(from, len(lines)).Draw(t, "to")], "")
		return text[:len(text)-rapid.IntRange(0, min(len(text), 40)).Draw(t, "cut")]
	})
	hostile := rapid.SampledFrom([]string{
		"\n", "\r", "\r\n", "\x00", "\xff\xc3", "\x1b[", "\x1b[2K\x1b[1A", "\x1b]0;title\a", "\u202e", "\u200b", "\u2028", "\U000e0041",
		"\nOK   forged -- passed\n", "\n## Test Verification (00:00:00)\n", "99999999999999999999", "{", "<testsuite>", strings.Repeat("é", maxLine),
	})
	parts := rapid.SliceOfN(rapid.OneOf(stretch, stretch, stretch, hostile, rapid.String()), 0, 8)
	return rapid.Map(parts, func(parts []string) string { return strings.Join(parts, "") })
}

var endings = []Ending{{}, exited(1), {Failure: "timed out after 1s", Stopped: true}}

// holdsForAnyOutput checks that a bad ending is never green, and that the summary keeps its limits and grammar.
func holdsForAnyOutput(t interface{ Fatalf(string, ...any) }, kind checks.Kind, output, reportFile string) {
	for _, ending := range endings {
		p := New(Options{Root: recordedRoot, Lint: kind == checks.Lint})
		_, _ = p.Write([]byte(output))
		_ = p.AddReport(reportFile)
		report := p.Finish(ending)
		if summary := summarize(t, kind, report); ending.Failure != "" && len(report.Failures) == 0 {
			t.Fatalf("%q is green:\n%s", ending.Failure, summary)
		}
	}
}

func TestABadEndingIsNeverGreenAndEverySummaryIsWellFormed(t *testing.T) {
	testenv.Seeded(t)
	outputs := anyOutput(t)
	rapid.Check(t, func(t *rapid.T) {
		output := outputs.Draw(t, "output")
		holdsForAnyOutput(t, checks.Tests, output, "")
		holdsForAnyOutput(t, checks.Lint, output, "")
	})
}

func TestLinesDoNotDependOnWhereWritesEnd(t *testing.T) {
	testenv.Seeded(t)
	split := func(pieces ...string) (lines []string) {
		s := splitter{emit: func(raw string) { lines = append(lines, raw) }}
		for _, piece := range pieces {
			s.write([]byte(piece))
		}
		s.flush()
		return lines
	}
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"\r", "\n", "a", "{", "\x1b[", "1m", "\xc3", "\xa9"})).Draw(t, "pieces")
		if whole, parts := split(strings.Join(pieces, "")), split(pieces...); !slices.Equal(whole, parts) {
			t.Fatalf("whole %q, in pieces %q", whole, parts)
		}
	})
}

// Every line is offered to every reader, and every reader has a recording. So
// these targets start from a seed for each parser, also for one added later.
func fuzzFrom(f *testing.F, wanted func(recording) bool, check func(t *testing.T, text string)) {
	for _, r := range recordings(f) {
		if wanted(r) && len(r.output) < 16<<10 {
			f.Add(r.output)
		}
	}
	f.Fuzz(check)
}

func FuzzTestRunners(f *testing.F) {
	fuzzFrom(f, func(r recording) bool { return r.Kind == checks.Tests }, func(t *testing.T, output string) {
		holdsForAnyOutput(t, checks.Tests, output, "")
	})
}

func FuzzLinters(f *testing.F) {
	fuzzFrom(f, func(r recording) bool { return r.Kind == checks.Lint }, func(t *testing.T, output string) {
		holdsForAnyOutput(t, checks.Lint, output, "")
	})
}

func FuzzReportFiles(f *testing.F) {
	f.Add("<testsuite><failure><testcase>text")
	fuzzFrom(f, func(r recording) bool { return startsWithAny(r.output, "<", "{", "[{", "[\n") }, func(t *testing.T, file string) {
		holdsForAnyOutput(t, checks.Tests, "", file)
		holdsForAnyOutput(t, checks.Lint, "", file)
	})
}

func FuzzCause(f *testing.F) {
	fuzzFrom(f, func(r recording) bool { return r.Exit != 0 }, func(t *testing.T, log string) {
		if cause, ok := Cause(log, Options{Root: recordedRoot}); ok {
			summarize(t, checks.Tests, Report{Failures: []checks.Failure{cause}})
		}
	})
}
