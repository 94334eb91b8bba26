package transcript

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	pytestTitle    = pattern.New(`^_+ .+ _+$`)
	pytestCaptured = pattern.New(`^-+ Captured .* -+$`)
	pytestFailures = pattern.New(`^=+ (?:FAILURES|ERRORS) =+$`)
	pytestStart    = pattern.New(`^(?:collecting \.\.\. )?collected \d+ item|^\d+ workers? \[|^scheduling tests via `)
	pytestTest     = pattern.New(`^\S+\.py::`)
	// pytestProgress matches pytest's own part of a line while the tests run.
	pytestProgress = pattern.New(`^\S+\.py(?:::[^\s\[]+(?:\[.*?\])?)?(?: |$)|(?:^|\b)(?:PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: \(.*\))?$|^FAILED`)
	pytestMessage  = pattern.New(`^E(?: |$)`)
)

func printedInPytest(t *test) *checks.Quote {
	if !pytestTitle.Matches(t.above(1)) {
		return nil
	}
	var captured []text.Line
	if i := slices.IndexFunc(t.report, matching(pytestCaptured)); i >= 0 {
		t.report, captured = t.report[:i], t.report[i:]
	}
	if marked := without(t.report, func(l text.Line) bool { return !pytestMessage.Matches(l.Raw) }); len(marked) > 0 {
		t.report = stripped(marked, pytestMessage)
	}
	if len(captured) > 0 {
		return own(without(captured, matching(pytestCaptured)))
	}
	// With -s, output is among the progress.
	end := max(0, t.previous(t.start, matching(pytestFailures)))
	start := t.previous(end, matching(pytestStart)) + 1
	end = min(end, t.next(start, matching(pytestFailures)))
	if slices.ContainsFunc(t.lines[min(start, end):end], func(l text.Line) bool { return strings.HasSuffix(l.Text, "%]") }) {
		return own(nil) // pytest shows a percentage only if it captures output
	}
	class, function, _ := strings.Cut(t.Name, ".")
	isTest := func(l text.Line) bool {
		return pytestTest.Matches(l.Raw) && text.ContainsAny(l.Raw+" ", ".py::"+t.Name+" ", ".py::"+class+"::"+function+" ")
	}
	if at := t.next(start, isTest); at < end && t.next(at+1, isTest) >= end {
		return own(stripped(t.lines[at:min(end, t.next(at+1, matching(pytestTest)))], pytestProgress))
	}
	return shared(withoutBareMarks(stripped(t.lines[min(start, end):end], pytestProgress)), "pytest without -s")
}

var (
	unittestTitle   = pattern.New(`^(FAIL|ERROR): (\S+ \(\S+\))`)
	unittestRuler   = pattern.New(`^={70}$`)
	unittestBuffer  = pattern.New(`^Std(?:out|err):$`)
	unittestStart   = pattern.New(`^System check identified |^(?:OK|FAILED)(?: \(.*\))?$`) // Django's banner, or an earlier run's verdict
	unittestVerdict = pattern.New(`^FAILED \(.*\)$`)
	unittestTest    = pattern.New(`^(?:test|setUp|tearDown)\w* \([\w.]+\)(?: \.\.\. |$)`)
	// unittestProgress matches unittest's own part of a line with -v.
	unittestProgress = pattern.New(`^ *(?:test|setUp|tearDown)\w* \([\w.]+\)(?:(?: [(\[].*?[)\]])? \.\.\. |$)|(?:^|\b)(?:FAIL|ERROR|ok)$`)
	djangoDatabase   = pattern.New(`^(?:Destroying|Preserving) test database `)
)

func printedInUnittest(t *test) *checks.Quote {
	title := unittestTitle.Find(t.above(1))
	if title == nil || !unittestRuler.Matches(t.above(2)) {
		return nil
	}
	if i := slices.IndexFunc(t.report, matching(unittestBuffer)); i >= 0 {
		printed := t.report[i:]
		t.report = t.report[:i]
		return own(without(printed, func(l text.Line) bool { return unittestBuffer.Matches(l.Text) || reportTrivia.Matches(l.Text) }))
	}
	start := t.previous(t.start, matching(unittestStart)) + 1
	end := min(t.start, t.next(start, matching(unittestRuler)))
	progress := t.lines[start:end]
	if slices.ContainsFunc(progress, matching(unittestBuffer)) {
		return own(nil) // with -b, its report would have the output
	}
	// Unless it is unbuffered, Python writes to a pipe when it exits, after the verdict.
	late := without(t.lines[min(len(t.lines), t.next(t.end, matching(unittestVerdict))+1):], matching(djangoDatabase))
	if len(shared(late, "").Lines) > 0 {
		return shared(slices.Concat(withoutBareMarks(stripped(progress, unittestProgress)), late), "the option -b")
	}
	if at := t.next(start, func(l text.Line) bool { return strings.HasPrefix(l.Raw, title[2]) }); at < end {
		return own(stripped(t.lines[at:min(end, t.next(at+1, func(l text.Line) bool { return unittestTest.Matches(l.Raw) }))], unittestProgress))
	}
	// The errors are listed first, then the failures, each in the order of their marks.
	earlier := without(t.lines[end:t.start-1], func(l text.Line) bool { return unittestTitle.Group(l.Raw) != title[1] })
	return t.printedBetweenMarks(progress, title[1][:1], len(earlier), "the option -b")
}
