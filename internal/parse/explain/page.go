package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// Pages holds the response bodies that a failure quotes. They are cut out before the failure is parsed,
// because their lines would be taken for its own frames, source and diff.
type Pages struct {
	// whole is the failure as it was printed, and rest has pageMark in place of each body.
	whole, rest []text.Line
	parse       func([]text.Line) Parsed
	// expected holds the bodies that are marked as the expected value, and actual all others.
	actual, expected []string
	// compared is set if the test may have expected a page.
	compared bool
}

const (
	pageMark = "<page>"
	// maxQuotations allows for a runner that repeats both values in a message, a diff and an explanation.
	maxQuotations = 8
	// assertionWidth limits the line that keeps the test's own assertion.
	assertionWidth = 160
)

var (
	// expectedLabel matches the text before an expected value. "Expected X to include" has the actual one there.
	expectedLabel = pattern.New(`(?i)(?:\b(?:want|wanted|expected)(?: (?:value|string|substring|body))? *[:=]|\bright:|\bwant|\bwanted|\bto (?:deeply |strictly )?(?:equal|eql|be|include|contain))\s*<?$`)
	expectedFirst = pattern.New(`(?i)\bexpected\s*$`)
	// equality matches the text before an operand that is usually the expected one.
	equality = pattern.New(`[=!]= $`)
	// expectedSign captures the sign of the expected value in a diff's legend.
	expectedSign = pattern.New(`^([-+])(?:--|\+\+)? ?(?i:expected|snapshot)\b|^[-+] actual ([-+]) expected|([-+])want\b`)
	// aboutMarkup matches an assertion that names a tag or an attribute.
	aboutMarkup = pattern.New(`<\w|\w=\\?["']|\b(?:tags?|script|attribute|element|markup|escaped?)\b`)
	hasTag      = pattern.New(`</\w+>|<\w+ [\w-]+=`)
	// searching matches an assertion that looks for a text, and wantedText captures its first string or pattern.
	searching  = pattern.New(`(?i:contain|include|match|find)| in <page>`)
	wantedText = pattern.New(`(?:^|[\s(])b?(?:'([^'\n]+)'|"((?:[^"\\\n]|\\.)+)"|/([^/\n]+)/[a-z]*)(?:[\s.,)]|$)`)
	negation   = pattern.New(`\.not\.|\b(?:not to|to not|not in|should not|unexpectedly)\b`)
	// A test of an error page wants its status or its words, or makes sure that it shows no stack.
	wants500   = pattern.New(`(?i)\b(?:want|wanted|expected):? 5\d\d\b`)
	errorWords = pattern.New(`(?i)error|exception|went wrong`)
	stackWords = pattern.New(`(?i)traceback|\bstack|^ *at\b`)
)

// cutPages returns the bodies that the lines quote, or nil.
func cutPages(lines []text.Line) *Pages {
	if !slices.ContainsFunc(lines, mayQuoteBody) || slices.ContainsFunc(lines, isDOMDump) {
		return nil
	}
	pages := &Pages{whole: lines, rest: slices.Clone(lines)}
	for i, n := 0, 0; i < len(pages.rest) && n < maxQuotations; i++ {
		if !mayQuoteBody(pages.rest[i]) || isSource(pages.rest, i) {
			continue
		}
		if n++; !pages.cutFromDiff(i) && pages.cutFromMessage(i) {
			i-- // the line may quote another
		}
	}
	if len(pages.actual) == 0 {
		return nil
	}
	return pages
}

// isSource reports whether a line is quoted from the test's code.
func isSource(lines []text.Line, i int) bool {
	return CodeLine.Matches(lines[i].Text) || strings.HasPrefix(lines[i].Text, "Failure/Error: ") || i > 0 && place.PythonFrame.Matches(lines[i-1].Text)
}

// cutFromMessage replaces the first body that starts in a line, and reports whether there was one.
func (pages *Pages) cutFromMessage(i int) bool {
	const reach = 20 // the lines of a JSON object above its stack, or the blank ones at the top of a page
	from := max(0, i-reach)
	for j := from; j < i; j++ {
		if mayQuoteBody(pages.rest[j]) {
			from = j + 1
		}
	}
	s := joinRaw(pages.rest[from:])
	q, ok := findQuotation(s)
	if !ok {
		return false
	}
	before, after := s[max(0, q.start-LongValue):q.start], s[q.end:]
	pages.add(q.body, expectedLabel.Matches(before) || expectedFirst.Matches(before) && !text.HasAnyPrefix(after, " to ", " not to "))
	pages.compared = pages.compared || equality.Matches(before)
	first, last := from+strings.Count(s[:q.start], "\n"), from+strings.Count(s[:q.end], "\n")
	after, _, _ = strings.Cut(after, "\n")
	line := text.NewLine(s[strings.LastIndexByte(s[:q.start], '\n')+1:q.start] + pageMark + after)
	pages.rest = slices.Replace(pages.rest, first, last+1, line)
	return first == i
}

func (pages *Pages) add(body string, isExpected bool) {
	if isExpected {
		pages.expected, pages.compared = append(pages.expected, body), true
	} else {
		pages.actual = append(pages.actual, body)
	}
}

func joinRaw(lines []text.Line) string {
	var s strings.Builder
	for _, l := range lines {
		s.WriteString(l.Raw + "\n")
	}
	return s.String()
}

// cutFromDiff replaces the bodies on both sides of a diff, and reports whether the line is part of one.
func (pages *Pages) cutFromDiff(i int) bool {
	var legend string
	for _, l := range pages.rest[:i] {
		legend = cmp.Or(expectedSign.Group(l.Text), legend)
	}
	if legend == "" && !IsDiffLine(pages.rest[i].Text) {
		return false
	}
	start, end := diffAround(pages.rest, i)
	if start == end {
		return false
	}
	expected := cmp.Or(legend, "-")
	var changed []text.Line
	for _, sign := range []string{"-", "+"} {
		side, isShared := sideOfDiff(pages.rest[start:end], sign)
		if q, ok := findQuotation(side); ok {
			// unittest has no legend, and its first value may be either.
			pages.add(q.body, sign == expected && (legend != "" || isShared || bodyStart.Matches(side[q.end:])))
			side = side[:q.start] + pageMark + side[q.end:]
			pages.compared = pages.compared || sign == expected && !unittestValues.Matches(pages.rest[0].Text)
		} else if hasTag.Matches(side) {
			pages.compared = true
		}
		for line := range strings.Lines(side) {
			if line = strings.TrimSpace(line); line != "" && !hintLine.Matches(line) {
				changed = append(changed, text.NewLine(strings.Repeat(" ", pages.rest[start].Indent)+sign+" "+line))
			}
		}
	}
	pages.rest = slices.Replace(pages.rest, start, end, changed...)
	return true
}

// diffAround returns the range of the diff's lines that holds line i, from its legend to its last change.
func diffAround(lines []text.Line, i int) (start, end int) {
	isLegend := func(l text.Line) bool {
		return legendLine.Matches(l.Text) || expectedSign.Matches(l.Text) || diffStart.Matches(l.Text)
	}
	start = i
	for start > 0 && IsDiffLine(lines[start-1].Text) && !isLegend(lines[start-1]) {
		start--
	}
	end = start
	for j := i; j < len(lines) && !legendLine.Matches(lines[j].Text) && !whereLine.Matches(lines[j].Text); j++ {
		if IsDiffLine(lines[j].Text) {
			end = j + 1
		}
	}
	return start, end
}

// sideOfDiff returns one of the compared values, and whether it shares lines with the other.
func sideOfDiff(lines []text.Line, sign string) (side string, isShared bool) {
	var s strings.Builder
	for _, l := range lines {
		if !IsDiffLine(l.Text) {
			s.WriteString(l.Text + "\n")
			isShared = isShared || hasTag.Matches(l.Text)
		} else if rest, ok := strings.CutPrefix(l.Text, sign); ok {
			s.WriteString(rest + "\n")
		}
	}
	return s.String(), isShared
}

// failureWithPages builds the failure of a test that quotes a response. If that shows an exception, the
// exception is the failure. Any other page is replaced by what it tells a visitor.
func (parsed Parsed) failureWithPages(p *place.Project) checks.Failure {
	pages := parsed.Pages
	parsed.Pages = nil
	if p.ReadPage == nil {
		return pages.unchanged(parsed, p)
	}
	wanted, testsErrorPage := readAssertion(parsed.Message)
	body := slices.MaxFunc(pages.actual, func(a, b string) int { return len(a) - len(b) })
	page, isException := p.ReadPage(body, wanted)
	f := parsed.Failure(p)
	isHTML := strings.HasPrefix(body, "<")
	if page.Path == f.Path && (page.Line == f.Line || !isHTML) {
		// An app that runs within the test has the test among its frames. Other such stacks are the test's data.
		page.Path, page.Line, isException = "", 0, isException && isHTML && Exception.Matches(page.Message)
	}
	switch {
	case isException && !testsErrorPage && !pages.expectsError(p):
		return withAssertion(page, f)
	case !isException && len(body) <= LongValue && aboutMarkup.Matches(strings.ReplaceAll(f.Message, pageMark, "")):
		return pages.unchanged(parsed, p)
	case pages.compared, page.Message == "", !isException && !isHTML:
		return pages.unchanged(parsed, p)
	}
	said := "<page: " + text.Join(": ", page.Place(), page.Message) + ">"
	if strings.Contains(f.Message, pageMark) {
		f.Message = strings.Replace(f.Message, pageMark, said, 1)
	} else if i := slices.IndexFunc(f.Detail, func(s string) bool { return strings.Contains(s, pageMark) }); i >= 0 {
		f.Detail[i] = strings.Replace(f.Detail[i], pageMark, said, 1)
	} else {
		f.Detail = append(f.Detail, "got "+said)
	}
	f.Detail = append(f.Detail, page.Detail...)
	return f
}

// readAssertion returns the text that a test looked for in a page, if any, and whether it meant to get an error page.
func readAssertion(lines []text.Line) (wanted string, testsErrorPage bool) {
	assertion := text.Shorten(strings.Join(text.Texts(lines), "\n"), MaxText)
	if searching.Matches(assertion) {
		wanted = unescape(wantedText.Group(assertion))
	}
	return wanted, wants500.Matches(assertion) || stackWords.Matches(wanted) || errorWords.Matches(wanted) && !negation.Matches(assertion)
}

// unchanged builds the failure from its whole text.
func (pages *Pages) unchanged(parsed Parsed, p *place.Project) checks.Failure {
	parsed.Message = pages.parse(pages.whole).Message
	return parsed.Failure(p)
}

// expectsError reports whether the expected value is itself an error page.
func (pages *Pages) expectsError(p *place.Project) bool {
	return slices.ContainsFunc(pages.expected, func(body string) bool {
		_, isException := p.ReadPage(body, "")
		return isException
	})
}

// withAssertion adds the test's own place and assertion to a page's exception, as its last line.
func withAssertion(exception, test checks.Failure) checks.Failure {
	assertion := test.Message
	for _, s := range test.Detail {
		if !whereLine.Matches(s) && !text.HasAnyPrefix(s, "> ", "from ", "printed: ", ".") && len(assertion)+len(s) < assertionWidth {
			assertion += "; " + s
		}
	}
	exception.Detail = slices.DeleteFunc(exception.Detail, func(s string) bool { return strings.HasPrefix(s, "from "+test.Path+":") })
	exception.Detail = append(exception.Detail, checks.CalledFrom+text.Join(": ", test.Place(), text.Shorten(strings.Join(strings.Fields(assertion), " "), assertionWidth)))
	if exception.Path == "" {
		exception.Path, exception.Line, exception.Cause = test.Path, test.Line, exception.Message
	}
	return exception
}
