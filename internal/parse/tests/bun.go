package tests

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// bun reads Bun's runner, which prints a test's failure before its verdict.
type bun struct {
	Runner
	figures tally.Figures
}

var (
	bunFile    = pattern.New(`^(?:::group::)?(\S+\.[cm]?[jt]sx?):$`)
	bunVerdict = pattern.New(`^(?:\((?:pass|skip|todo)\) |[✓»✎] |(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$)`)
	bunResult  = pattern.New(`^\(?(\S+?)\)? (.+?)(?: \[[\d.]+m?s\])?$`)
	bunFigure  = pattern.New(`^ +(\d+) (pass|fail|skip|errors?)$`)
	// bunClosingList matches the headings of the lists that repeat results after a long run.
	bunClosingList = pattern.New(`^\d+ tests? (?:failed|skipped|todo):$`)
)

func (b *bun) Read(l text.Line) bool {
	if strings.HasPrefix(l.Raw, "bun test v") {
		b.begin()
		b.figures = tally.Figures{}
	} else if b.startLine == 0 {
		return false
	} else if file := bunFile.Group(l.Raw); file != "" || bunClosingList.Matches(l.Raw) {
		b.close()
		b.File = file
	} else if m := bunVerdict.Find(l.Raw); m != nil {
		if result := bunResult.Find(l.Raw); result != nil && b.File != "" {
			b.ListWord(b.File, result[2], result[1])
		}
		if b.close(); m[1] != "" && b.File != "" {
			b.openAbove(m[1])
		}
	} else if l.Raw == "# Unhandled error between tests" {
		b.open(b.File)
		b.UncountedFailure = true
	} else if m := bunFigure.Find(l.Raw); m != nil {
		b.close()
		b.figures[tally.Outcome(m[2])] = max(b.figures[tally.Outcome(m[2])], text.Number(m[1])) // a file that does not load is both a fail and an error
	} else if strings.HasPrefix(l.Raw, "Ran ") && len(b.figures) > 0 {
		b.Count(b.figures.Counts())
		b.File = ""
	} else if reason, ok := strings.CutPrefix(l.Text, "^ this test "); ok && b.body != nil {
		b.keep(text.NewLine(reason))
	} else if b.title != b.File || !b.keep(l) { // only an error between tests has its text below its heading
		return false
	}
	b.lastOwnLine = b.Number
	return true
}

// openAbove opens a failure with the error printed above its verdict, skipping the test's earlier output.
func (b *bun) openAbove(name string) {
	lines := b.Rest.Since(b.lastOwnLine)
	start := slices.IndexFunc(lines, func(l text.Line) bool { return strings.HasPrefix(l.Raw, "error: ") || explain.Exception.Matches(l.Raw) })
	b.open(name)
	for _, l := range lines[max(0, start):] {
		b.keep(text.NewLine(strings.TrimPrefix(l.Raw, "error: ")))
	}
}
