package transcript

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

// own quotes lines that the test printed.
func own(lines []text.Line) *checks.Quote {
	return newQuote("printed:", lines)
}

// shared quotes lines of which the runner does not say which test printed them. remedy is an option with which it does, or "".
func shared(lines []text.Line, remedy string) *checks.Quote {
	if remedy != "" {
		remedy = " (" + remedy + " tells them apart)"
	}
	quote := newQuote("printed by it or by other tests"+remedy+":", without(lines, matching(explain.Noise)))
	quote.EndMatters = true
	return quote
}

// newQuote drops the blank lines and the common indent.
func newQuote(title string, lines []text.Line) *checks.Quote {
	lines = without(lines, func(l text.Line) bool { return l.Text == "" })
	quote := &checks.Quote{Title: title}
	if len(lines) == 0 {
		return quote
	}
	margin := lines[0].Raw[:lines[0].Indent]
	for _, l := range lines {
		for !strings.HasPrefix(l.Raw, margin) {
			margin = margin[:len(margin)-1]
		}
	}
	for _, l := range lines {
		quote.Lines = append(quote.Lines, checks.QuotedLine{Text: l.Raw[len(margin):], Number: l.Number})
	}
	return quote
}

func matching(p *pattern.Pattern) func(text.Line) bool {
	return func(l text.Line) bool { return p.Matches(l.Text) }
}

// without returns a copy of the lines, less those that match.
func without(lines []text.Line, matches func(text.Line) bool) []text.Line {
	return slices.DeleteFunc(slices.Clone(lines), matches)
}

// rewritten returns a line with other text.
func rewritten(l text.Line, raw string) text.Line {
	changed := text.NewLine(raw)
	changed.Number = l.Number
	return changed
}

// stripped returns a copy of the lines, less what the pattern matches in each.
func stripped(lines []text.Line, p *pattern.Pattern) []text.Line {
	lines = slices.Clone(lines)
	for i, l := range lines {
		lines[i] = rewritten(l, p.Replace(l.Raw, ""))
	}
	return lines
}

// outsideReports returns the lines in a range that belong to no failure's report.
func (t *Task) outsideReports(from, to int) []text.Line {
	lines := slices.Clone(t.lines[from:to])
	for _, f := range t.failures {
		if start, end := max(f.start, from), min(f.end, to); start < end {
			clear(lines[start-from : end-from])
		}
	}
	return slices.DeleteFunc(lines, func(l text.Line) bool { return l.Text == "" })
}

// How many lines are quoted around a failure where nothing says which are the test's.
const linesBefore, linesAfter = 20, 50

// printedEarlier is for a runner whose way of printing is not known.
func (t *test) printedEarlier() *checks.Quote {
	lines := without(t.outsideReports(0, t.start), matching(explain.Noise))
	if last := len(lines) - 1; last >= 0 && strings.Contains(lines[last].Text, t.Name) {
		lines = lines[:last] // the report's heading
	}
	quote := newQuote("earlier in the log, from any test:", lines[max(0, len(lines)-linesBefore):])
	quote.EndMatters = true
	return quote
}

// surroundings quotes the log around a failure whose report was not found, or else its end.
func (l *Log) surroundings(f checks.Failure) []checks.Quote {
	if f.Name == "" && f.Path != "" {
		return nil // a compiler's error, or a crash whose stack was read
	}
	for _, t := range l.tasks {
		// The name may be in the progress above the report, and in a list below it. The place is only in the report.
		at := t.next(0, func(l text.Line) bool { return f.Line > 0 && strings.Contains(l.Text, f.Place()) })
		if at == len(t.lines) {
			at = t.previous(at, func(l text.Line) bool { return f.Name != "" && strings.Contains(l.Text, f.Name) })
		}
		if at >= 0 {
			return []checks.Quote{*newQuote("the log around it, with other tests' lines:", t.lines[max(0, at-linesBefore):min(len(t.lines), at+linesAfter)])}
		}
	}
	var lines []text.Line
	for _, t := range l.tasks {
		lines = append(lines, t.lines[max(0, len(t.lines)-linesBefore-linesAfter):]...)
	}
	slices.SortStableFunc(lines, func(a, b text.Line) int { return a.Number - b.Number })
	end := newQuote("the end of the log:", lines)
	if end.EndMatters = true; len(end.Lines) <= len(f.Detail) {
		return nil
	}
	return []checks.Quote{*end}
}
