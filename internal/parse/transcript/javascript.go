package transcript

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

var (
	vitestTitle = pattern.New(`^FAIL +(?:\|.+?\| +|\S+  +)?(\S.*?\.\w+)(?: > .+| \[ .+ \])$`)
	vitestBlock = pattern.New(`^std(?:out|err) \| (.+)`)
	// vitestOwn matches a line of Vitest's own, which ends a block if a blank line precedes it.
	vitestOwn = pattern.New(`^ ?(?:[✓❯×↓] |⎯|Test Files )|^[·x*-]+$`)
	// vitestDots matches the dot reporter's marks before a block.
	vitestDots = pattern.New(`^[·x*-]+(std(?:out|err) \| )`)
)

// printedInVitest includes what the test's file and suites printed outside any test.
func printedInVitest(t *test) *checks.Quote {
	if !vitestTitle.Matches(t.above(1)) {
		return nil
	}
	// Tests with one error are listed above one report.
	title := t.previous(t.start, func(l text.Line) bool { return vitestTitle.Matches(l.Text) && strings.HasSuffix(l.Text, " > "+t.Name) })
	if title < 0 {
		title = t.start - 1
	}
	name := vitestTitle.Group(t.lines[title].Text) + " > " + t.Name
	var printed []text.Line
	inBlock := false
	for i, l := range t.lines[:t.start] {
		if owner := vitestBlock.Group(vitestDots.Replace(l.Raw, "$1")); owner != "" {
			inBlock = owner == name || strings.HasPrefix(name, owner+" > ")
		} else if inBlock = inBlock && (t.lines[i-1].Text != "" || !vitestOwn.Matches(l.Raw)); inBlock {
			printed = append(printed, l)
		}
	}
	return own(printed)
}

var (
	mochaCounts = pattern.New(`^\d+ passing \(\d+\w+\)$`)
	mochaResult = pattern.New(`^(?:  )+(?:[✔✓√] |\d+\) )`)
	mochaDots   = pattern.New(`^ *[․.,!]+`)
)

// printedInMocha relies on the spec reporter, which lists each test when it ends, with the number of its failure.
func printedInMocha(t *test) *checks.Quote {
	counts, title := t.previous(t.start, matching(mochaCounts)), t.previous(t.start, matching(numberedTitle))
	if counts < 0 || title < counts {
		return nil
	}
	start, number := t.previous(counts, matching(mochaCounts))+1, numberedTitle.Group(t.lines[title].Text)
	at := t.previous(counts, func(l text.Line) bool {
		name, ok := strings.CutPrefix(l.Text, number+") ")
		return ok && l.Indent >= 2 && strings.HasSuffix(t.Name, name)
	})
	if at < start {
		return shared(stripped(t.outsideReports(start, counts), mochaDots), "--reporter spec")
	}
	above := t.previous(at, func(l text.Line) bool {
		isSuite := l.Indent >= 2 && l.Indent < t.lines[at].Indent && l.Text != "" && strings.Contains(" "+t.Name, " "+l.Text+" ") && len(l.Text) > 1
		return isSuite || strings.HasPrefix(l.Raw, "> mocha") || mochaResult.Matches(l.Raw)
	})
	isPending := func(l text.Line) bool { return l.Indent == t.lines[at].Indent && strings.HasPrefix(l.Text, "- ") }
	return own(without(t.lines[max(start, above+1):at], isPending))
}

var (
	nodeResult = pattern.New(`^(?:[✖✔﹣⚠▶] .+ \([\d.]+ms\)(?: # .*)?$|▶ |✖ failing tests:$|test at \S+$)`)
	nodeCounts = pattern.New(`^[ℹ#] tests \d+$`)
	tapFailure = pattern.New(`^not ok \d+ - `)
	tapComment = pattern.New(`^ *# ?`)
	tapSubtest = pattern.New(`^# Subtest: `)
)

// printedInNode returns all that the file printed up to the test's result, because node --test passes on a
// file's output apart from its results. Only what follows a result, from t.diagnostic, is that test's.
func printedInNode(t *test) *checks.Quote {
	result := t.previous(t.start, matching(tapFailure))
	isTAP := result >= 0 && result >= t.start-2 && t.previous(result, matching(tapSubtest)) >= 0
	if !isTAP {
		if !strings.HasPrefix(t.above(1), "✖ ") {
			return nil
		}
		result = t.next(0, func(l text.Line) bool { return l.Text == t.above(1) }) // the closing list repeats it
	}
	start := max(t.previous(result, matching(nodeCounts)), t.endOfEarlierFile(result)) + 1
	end := t.next(result+1, func(l text.Line) bool {
		return nodeCounts.Matches(l.Text) || isTAP && tapSubtest.Matches(l.Text) || !isTAP && nodeResult.Matches(l.Text)
	})
	lines := without(t.outsideReports(start, end), func(l text.Line) bool {
		return nodeResult.Matches(l.Text) || isTAP && (!tapComment.Matches(l.Raw) || tapSubtest.Matches(l.Text))
	})
	isDiagnostic := func(l text.Line) bool { return strings.HasPrefix(l.Text, "ℹ ") || isTAP && l.Indent > 0 }
	lines = slices.DeleteFunc(lines, func(l text.Line) bool { return isDiagnostic(l) && l.Number < t.lines[result].Number })
	if isTAP {
		lines = stripped(lines, tapComment)
	}
	return shared(lines, "")
}

var (
	// nodeTopResult captures the title of a test or suite at the top of a file, and nodeDeclared where a failed one starts.
	nodeTopResult = pattern.New(`^(?:[✖✔▶] (.+) \([\d.]+ms\)|(?:not )?ok \d+ - (.+?))(?: # .*)?$`)
	nodeDeclared  = pattern.New(`^(?:test at (.+):\d+:\d+|location: '(.+):\d+:\d+')$`)
	// computedTitle matches a test or suite whose title may not be in the source as it is printed.
	computedTitle = pattern.New(`\b(?:it|test|describe|suite)(?:\.\w+)?\((?:[^'"]|'[^']*(?:\\|'[^,])|"[^"]*(?:\\|"[^,]))`)
)

// endOfEarlierFile returns the index of the last result, above the test's, whose title is not in the test's
// file, or -1. Node does not name the files, but keeps each one's output together.
func (t *test) endOfEarlierFile(result int) int {
	declared := ""
	if at := t.previous(t.end, matching(nodeDeclared)); at >= t.start {
		declared = nodeDeclared.Group(t.lines[at].Text)
	} else if listed := t.previous(len(t.lines), func(l text.Line) bool { return l.Raw == t.above(1) }); listed > 0 {
		declared = nodeDeclared.Group(t.lines[listed-1].Text)
	}
	source := t.source(t.project.Locate(place.Place{Path: declared}).Path)
	if source == "" || computedTitle.Matches(source) {
		return -1
	}
	return t.previous(result, func(l text.Line) bool {
		title := nodeTopResult.Group(l.Raw)
		return title != "" && !strings.Contains(source, strings.ReplaceAll(title, `\#`, "#"))
	})
}
