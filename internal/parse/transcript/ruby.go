package transcript

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	numberedTitle = pattern.New(`^(\d+)\) `)
	rspecStart    = pattern.New(`^\d+ examples?, \d+ failures?|^Randomized with seed |^Run options: |^Started$`) // the last is Jasmine's, whose layout is the same
	rspecList     = pattern.New(`^(?:Failures:$|Pending: \(Failures listed)`)
	// rspecExample matches an example or a group in the documentation format. What is printed seldom is indented prose.
	rspecExample = pattern.New(`^(?:  )+(?:[\pL#.][^:={}]*|.* \((?:FAILED - \d+|PENDING: .*)\))$`)
)

func printedInRSpec(t *test) *checks.Quote {
	number, list := numberedTitle.Group(t.above(1)), t.previous(t.start, func(l text.Line) bool { return l.Raw == "Failures:" })
	if number == "" || list < 0 {
		return nil
	}
	start := t.previous(list, matching(rspecStart)) + 1
	end := t.next(start, matching(rspecList))
	at := t.previous(end, func(l text.Line) bool { return strings.HasSuffix(l.Text, " (FAILED - "+number+")") })
	if at < start {
		return t.printedBetweenMarks(t.lines[start:end], "F", text.Number(number)-1, "--format documentation")
	}
	above := t.previous(at, func(l text.Line) bool {
		return rspecExample.Matches(l.Raw) || l.Text != "" && text.HasAnyPrefix(t.Name, l.Raw+" ", l.Raw+"#", l.Raw+".")
	})
	return own(t.lines[max(start, above+1):at])
}

var (
	minitestHeading = pattern.New(`^(?:\d+\) )?(?:Failure|Error):$`)
	minitestStart   = pattern.New(`^# Running(?: tests)?:$`)
	minitestEnd     = pattern.New(`^Finished (?:tests )?in `)
	// minitestResult matches the end of a test with -v, and minitestProgress all that Minitest prints for the test.
	minitestResult   = pattern.New(`\d+\.\d\d s = [.FES]$`)
	minitestProgress = pattern.New(`^\S+#test_.*? = |\d+\.\d\d s = [.FES]$`)
	// minitestInline matches the lines around a report that Rails prints as soon as its test ends.
	minitestInline = pattern.New(`^(?:Failure:|Error:|\S+#test_.*:|(?:bin/)?rails test \S+)$`)
)

func printedInMinitest(t *test) *checks.Quote {
	start := t.previous(t.start, matching(minitestStart)) + 1
	if start == 0 || !minitestHeading.Matches(t.above(2)) {
		return nil
	}
	lines := without(t.outsideReports(start, t.next(start, matching(minitestEnd))), matching(minitestInline))
	at := slices.IndexFunc(lines, func(l text.Line) bool { return strings.Contains(l.Raw, t.Name+" = ") })
	if at < 0 {
		n := slices.IndexFunc(t.failures, func(f failure) bool { return f.start == t.start })
		return t.printedBetweenMarks(lines, "FE", n, "the option -v")
	}
	from := at
	for from > 0 && !minitestResult.Matches(lines[from-1].Text) {
		from--
	}
	to := at + max(0, slices.IndexFunc(lines[at:], matching(minitestResult)))
	return own(stripped(lines[from:to+1], minitestProgress))
}
