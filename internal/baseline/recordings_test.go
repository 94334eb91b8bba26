package baseline

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse"
)

type recording struct {
	name, output string

	Kind    checks.Kind
	Tool    string
	Exit    int
	Verdict checks.Status
}

func failingRecordings(t *testing.T) (all []recording) {
	t.Helper()
	labels, _ := filepath.Glob("../../testdata/recordings/*/case.json")
	for _, path := range labels {
		r := recording{name: filepath.Base(filepath.Dir(path))}
		label, _ := os.ReadFile(path)
		output, err := os.ReadFile(filepath.Join(filepath.Dir(path), "output.txt"))
		if err != nil || json.Unmarshal(label, &r) != nil {
			t.Fatal("cannot read", path, err)
		}
		if r.output = string(output); r.Verdict == checks.Fail {
			all = append(all, r)
		}
	}
	return all
}

// replay gives the result of the recorded command, had it printed this output.
func (r recording) replay(output string, ending parse.Ending) []checks.Result {
	p := parse.New(parse.Options{Root: "/home/dev/app", Lint: r.Kind == checks.Lint, FailOnOutput: r.Tool == "gofmt", KeepAll: true})
	_, _ = p.Write([]byte(output))
	if ending.Failure == "" && r.Exit != 0 {
		ending.Failure = fmt.Sprintf("exit %d", r.Exit)
	}
	report := p.Finish(ending)
	return []checks.Result{{
		Name: "check", Kind: r.Kind, Status: checks.Verdict(checks.Evidence{Failures: len(report.Failures)}), Failures: report.Failures,
		Counts: report.Counts, Completion: report.Completion, Roster: report.Roster, Doubt: report.Doubt, HasTotal: report.HasTotal,
	}}
}

var crashes = []string{
	"Traceback (most recent call last):\n  File \"/usr/lib/python3/dist-packages/tool/main.py\", line 9, in <module>\n    run()\nMemoryError\n",
	"panic: runtime error: invalid memory address or nil pointer dereference\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/tool/main.go:12 +0x1d\n",
	"node:internal/process/promises:391\n    triggerUncaughtException(err, true);\n    ^\n\nTypeError: fetch failed\n    at main (/opt/tool/cli.js:3:9)\n\nNode.js v20.19.0\n",
	"FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\n",
	"Segmentation fault (core dumped)\n",
	"Killed\n",
	"thread 'main' panicked at src/main.rs:4:5:\nindex out of bounds\n",
	"Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n\tat tool.Main.main(Main.java:7)\n",
	"sh: 1: e2e: not found\n",
	"error: cannot open the cache\n",
}

func TestNoRecordingPassesWithAFailureMoreOrLessOutputOrACrash(t *testing.T) {
	random, listable := rand.New(rand.NewPCG(3, 4)), 0
	for _, r := range failingRecordings(t) {
		whole := r.replay(r.output, parse.Ending{})
		if whole[0].Unproven() != "" {
			if refused := new(File).Record("check", whole); len(refused) != 1 {
				t.Errorf("%s is listed, although %s", r.name, whole[0].Unproven())
			}
			continue
		}
		f := listed(t, whole)
		if listable++; !passes(f, whole) {
			t.Errorf("%s fails with its own baseline", r.name)
		}
		lines := strings.SplitAfter(f.Text(), "\n")
		lacking, _ := Parse(strings.Join(slices.Delete(lines, len(lines)-2, len(lines)), ""))
		if passes(lacking, whole) {
			t.Errorf("%s passes with a failure that is not listed", r.name)
		}
		for range rounds {
			if added := withAFailure(random, r.output, whole[0]); added != "" && passes(f, r.replay(added, parse.Ending{})) {
				t.Errorf("%s passes with a failure added:\n%s", r.name, added)
			}
			if cut := r.cutShort(random, whole[0]); cut != "" && r.Exit != 0 && passes(f, r.replay(cut, parse.Ending{})) {
				t.Errorf("%s passes when cut short after %q", r.name, cut[max(0, len(cut)-200):])
			}
			if crash := crashes[random.IntN(len(crashes))]; passes(f, r.replay(r.output+"\n"+crash, parse.Ending{})) {
				t.Errorf("%s passes with the crash %.40q", r.name, crash)
			}
		}
		if passes(f, r.replay(crashes[0]+r.output, parse.Ending{})) {
			t.Errorf("%s passes after a crash", r.name)
		}
		if passes(f, r.replay(r.output, parse.Ending{Failure: "killed by SIGKILL", Stopped: true})) {
			t.Errorf("%s passes when it is killed", r.name)
		}
	}
	if listable < 300 {
		t.Errorf("only %d recordings can be listed", listable)
	}
}

const rounds = 4

// withAFailure appends a copy of the output in which one failure has another name or file.
func withAFailure(random *rand.Rand, output string, r checks.Result) string {
	f := r.Failures[random.IntN(len(r.Failures))]
	words := strings.FieldsFunc(f.Name, func(r rune) bool { return r < 'A' || r > 'z' || r > 'Z' && r < 'a' })
	if r.Kind == checks.Lint {
		words = []string{strings.Split(filepath.Base(f.Path), ".")[0]}
	}
	if len(words) == 0 || len(words[len(words)-1]) < 3 {
		return ""
	}
	word := words[len(words)-1]
	return output + "\n" + strings.ReplaceAll(output, word, word+"x")
}

// cutShort ends the output before all that was read from it. It does not cut a linter's at the end of a line,
// unless that loses its total, because a fix gives the same.
func (r recording) cutShort(random *rand.Rand, whole checks.Result) string {
	cut := r.output[:random.IntN(len(r.output))]
	if random.IntN(2) == 0 {
		cut = cut[:strings.LastIndexByte(cut, '\n')+1]
	}
	part := r.replay(cut, parse.Ending{})[0]
	hasAll := part.Counts == whole.Counts && part.HasTotal == whole.HasTotal && len(part.Failures) == len(whole.Failures)
	if hasAll || r.Kind == checks.Lint && part.HasTotal == whole.HasTotal && strings.HasSuffix(cut, "\n") {
		return ""
	}
	return cut
}
