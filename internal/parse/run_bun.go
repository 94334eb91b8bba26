package parse

import (
	"slices"
	"strings"
)

// bun reads Bun's runner, which prints a test's failure before its verdict.
type bun struct {
	runner
	// mark is the last of the runner's own lines.
	mark   int
	totals figures
}

var (
	bunFile    = re(`^(?:::group::)?(\S+\.[cm]?[jt]sx?):$`)
	bunVerdict = re(`^(?:\((?:pass|skip|todo)\) |[✓»✎] |(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$)`)
	bunFigure  = re(`^ +(\d+) (pass|fail|skip|errors?)$`)
	// bunRepeats heads the lists that close a long run.
	bunRepeats = re(`^\d+ tests? (?:failed|skipped|todo):$`)
)

func (b *bun) read(l line) bool {
	if strings.HasPrefix(l.raw, "bun test v") {
		b.begin()
		b.totals = figures{}
	} else if b.begun == 0 {
		return false
	} else if file := bunFile.group(l.raw); file != "" || bunRepeats.matches(l.raw) {
		b.close()
		b.file = file
	} else if m := bunVerdict.find(l.raw); m != nil {
		if b.close(); m[1] != "" && b.file != "" {
			b.openAbove(m[1])
		}
	} else if l.raw == "# Unhandled error between tests" {
		b.open(b.file)
		b.broken = true
	} else if m := bunFigure.find(l.raw); m != nil {
		b.close()
		b.totals[meaning(m[2])] = max(b.totals[meaning(m[2])], number(m[1])) // a file that does not load counts as both kinds
	} else if strings.HasPrefix(l.raw, "Ran ") && len(b.totals) > 0 {
		b.count(b.totals.counts())
		b.file = ""
	} else if reason, ok := strings.CutPrefix(l.text, "^ this test "); ok && b.body != nil {
		b.keep(newLine(reason))
	} else if b.title != b.file || !b.keep(l) { // only an error between tests goes on below
		return false
	}
	b.mark = b.number
	return true
}

// openAbove starts a failure with the error above its verdict, less what the test printed before that.
func (b *bun) openAbove(name string) {
	lines := b.rest.since(b.mark)
	start := slices.IndexFunc(lines, func(l line) bool { return strings.HasPrefix(l.raw, "error: ") || exception.matches(l.raw) })
	b.open(name)
	for _, l := range lines[max(0, start):] {
		b.keep(newLine(strings.TrimPrefix(l.raw, "error: ")))
	}
}
