package parse

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/reporters"
)

var update = flag.Bool("update", false, "rewrite the recordings' golden summaries")

// QuotedReader is set by TestMain.
var QuotedReader func(root, dir string) place.PageReader

const (
	recordingsDir = "../../testdata/recordings"
	recordedRoot  = "/home/dev/app"
)

// recording is a real tool's output, with the labels that testdata/recordings/README.md describes.
type recording struct {
	name, output string

	Kind    checks.Kind
	Tool    string
	Exit    int
	Verdict checks.Status
	Counts  *checks.Counts
	Facts   [][]string
}

func recordings(t testing.TB) []recording {
	t.Helper()
	labels, _ := filepath.Glob(recordingsDir + "/*/case.json")
	if len(labels) == 0 {
		t.Fatal("no recordings")
	}
	all := make([]recording, len(labels))
	for i, path := range labels {
		all[i] = recording{name: filepath.Base(filepath.Dir(path))}
		all[i].output = readText(t, all[i].file("output.txt"))
		if err := json.Unmarshal([]byte(readText(t, path)), &all[i]); err != nil {
			t.Fatal(path, err)
		}
	}
	return all
}

func readText(t testing.TB, path string) string {
	t.Helper()
	s, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(s)
}

func (r recording) file(name string) string {
	return filepath.Join(recordingsDir, r.name, name)
}

func (r recording) parser() *Parser {
	return New(Options{Root: recordedRoot, ReadPage: QuotedReader(recordedRoot, ""), Lint: r.Kind == checks.Lint, FailOnOutput: r.Tool == "gofmt"})
}

func (r recording) replay() Report {
	return r.replayTo(r.parser())
}

func (r recording) replayTo(p *Parser) Report {
	_, _ = p.Write([]byte(r.output))
	return p.Finish(exited(r.Exit))
}

func exited(code int) Ending {
	if code == 0 {
		return Ending{}
	}
	return Ending{Failure: fmt.Sprintf("exit %d", code)}
}

// summarize renders a report, and checks the summary's size and format.
func summarize(t interface{ Fatalf(string, ...any) }, kind checks.Kind, report Report) (withoutHeading string) {
	status := checks.Verdict(checks.Evidence{Failures: len(report.Failures)})
	summary := reporters.Summary([]checks.Result{{
		Name: "check", Check: "check", Kind: kind, Status: status,
		Note: report.Note, Counts: report.Counts, Failures: report.Failures, Warnings: report.Warnings,
	}})
	if err := testenv.ValidateSummary(summary, status == checks.Pass); err != nil {
		t.Fatalf("%v:\n%s", err, summary)
	}
	_, withoutHeading, _ = strings.Cut(summary, "\n")
	return withoutHeading
}

var endsInLine = regexp.MustCompile(`\.\w+:\d+$`)

// showsFact reports whether the summary has one of a fact's alternatives. a.go:1 does not match a.go:12.
func showsFact(summary, fact string) bool {
	return slices.ContainsFunc(strings.Split(fact, "|"), func(option string) bool {
		if endsInLine.MatchString(option) {
			return regexp.MustCompile(regexp.QuoteMeta(option) + `\D`).MatchString(summary)
		}
		return strings.Contains(summary, option)
	})
}

func TestRecordingsAreFixableFromTheirSummaries(t *testing.T) {
	for _, r := range recordings(t) {
		t.Run(r.name, func(t *testing.T) {
			report := r.replay()
			summary := summarize(t, r.Kind, report)
			r.checkLabels(t, report, summary)
			if *update {
				if err := os.WriteFile(r.file("summary.txt"), []byte(summary), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(readText(t, r.file("summary.txt")), summary); diff != "" {
				t.Errorf("the summary changed; accept it with -update (-want +got):\n%s", diff)
			}
		})
	}
}

func (r recording) checkLabels(t *testing.T, report Report, summary string) {
	if failed := len(report.Failures) > 0; failed != (r.Verdict == checks.Fail) {
		t.Errorf("want the verdict %s:\n%s", r.Verdict, summary)
	}
	if missing := slices.DeleteFunc(slices.Concat(r.Facts...), func(fact string) bool { return showsFact(summary, fact) }); len(missing) > 0 {
		t.Errorf("%q is missing from:\n%s", missing, summary)
	}
	if want, got := r.Counts, report.Counts; want != nil {
		// A run may fail outside any test.
		if got.Passed != want.Passed || got.Skipped != want.Skipped || want.Failed > 0 && got.Failed != want.Failed {
			t.Errorf("counts = %+v, want %+v", got, *want)
		}
	}
}

func TestWriteSizeDoesNotChangeTheReport(t *testing.T) {
	for _, r := range recordings(t) {
		want := r.replay()
		for _, size := range []int{1, 7, 4096} {
			p := r.parser()
			for piece := range slices.Chunk([]byte(r.output), size) {
				_, _ = p.Write(piece)
			}
			if diff := cmp.Diff(want, p.Finish(exited(r.Exit))); diff != "" {
				t.Errorf("%s in pieces of %d bytes (-whole +split):\n%s", r.name, size, diff)
			}
		}
	}
}

// noisyLog returns an application's log, with errors that are not test failures.
func noisyLog() string {
	var log strings.Builder
	names := strings.Fields("ash elm oak yew fir box bay fig lime pine plum")
	for i := range 300 {
		fmt.Fprintf(&log, "seeding table %[1]s\nWARN retry %[2]d failed, trying again\nERROR payment by %[1]s of %[2]d was declined\n", names[i%len(names)], i)
	}
	return log.String() + "\n"
}

// Each wrapper changes the output as a terminal, a platform or a task runner would.
func TestWrappersKeepVerdictAndFacts(t *testing.T) {
	eachLine := func(before, after string) func(string) string {
		return func(output string) string {
			end := strings.LastIndexByte(output, '\n') + 1
			return strings.TrimSuffix(before+strings.ReplaceAll(output[:end], "\n", after+"\n"+before), before) + output[end:]
		}
	}
	around := func(before, after string) func(string) string {
		return func(output string) string { return before + output + after }
	}
	wrappers := map[string]func(string) string{
		"CRLF":   eachLine("", "\r"),
		"colour": eachLine("\x1b[31m", "\x1b[0m"),
		"npm":    around("\n> shop@1.0.0 test\n> ./run\n\n", ""),
		"make":   around("make: Entering directory '"+recordedRoot+"'\n", ""),
		"noise":  around(noisyLog(), ""),
	}
	for _, r := range recordings(t) {
		for name, wrap := range wrappers {
			if r.Tool == "gofmt" && name == "noise" {
				continue // any output makes gofmt fail
			}
			t.Run(r.name+"/"+name, func(t *testing.T) {
				wrapped := r
				wrapped.output = wrap(r.output)
				report := wrapped.replay()
				r.checkLabels(t, report, summarize(t, r.Kind, report))
			})
		}
	}
}
