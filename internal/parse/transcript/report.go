package transcript

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

var (
	// reportTrivia matches the lines of a report that hold no value.
	reportTrivia = pattern.OneOf(
		`Traceback \(most recent call last\):$`,
		`[-=_]{20,}$`,
		`\(compared using `, // RSpec
		`stack backtrace:$|note: (?:run with|Some details are omitted)`,                 // Rust
		`(?:---|\.\.\.)$|(?:duration_ms|location|failureType|type|stack): |error: \|-$`, // Node's TAP
	)
	// secondDiff matches the line from which Node's properties of an error, or Mocha, repeat the diff of Node's message.
	secondDiff = pattern.New(`^(?:generatedMessage: true,|code: 'ERR_ASSERTION'|\+ expected - actual)$`)
	// diffDigest matches the lines of detail that stand for a part of a diff.
	diffDigest = pattern.New(`^\(\d+ more changed\)$|^near `)
)

// longLine is the length from which the detail, which points at the difference, is easier to read than the report.
const longLine = 200

// withReport adds the runner's report to a failure, unless the failure says as much.
func withReport(f checks.Failure, p *place.Project, report []text.Line) checks.Quoted {
	lines := withoutStack(report)
	for i, l := range lines {
		lines[i] = rewritten(l, p.Relative(l.Raw))
	}
	if !slices.ContainsFunc(lines, func(l text.Line) bool { return len(l.Text) > longLine }) {
		if saysAll(f, lines) {
			return checks.Quoted{Failure: f}
		}
		if !strings.Contains(f.Message, explain.OnlySpaceDiffers) { // which the detail makes visible
			f.Detail = slices.DeleteFunc(withoutRepeats(f.Detail, text.Texts(lines)), diffDigest.Matches)
		}
		if strings.HasPrefix(f.Message, lines[0].Text) && !explain.IsDiffLine(lines[0].Text) {
			lines = lines[1:]
		}
	}
	return checks.Quoted{Failure: f, Quotes: []checks.Quote{*newQuote("reported:", lines)}}
}

// wording matches what a failure leaves out or says in other words: places, legends and the assertion's source.
var wording = pattern.New(`^\S+\.go:\d+: |^thread '.* panicked at \S+$|^[-+]+ (?i:expected|received|actual)\b.*| \[ERR_ASSERTION\]|^expect\(\w+\)\.\w+\(.*|^Failure/Error: .*`)

// saysAll reports whether each line of a report has a counterpart of its own in the failure.
func saysAll(f checks.Failure, report []text.Line) bool {
	said := explain.LettersOf(f.Message + strings.Join(f.Detail, ""))
	for _, l := range report {
		before, after, found := strings.Cut(said, explain.LettersOf(wording.Replace(l.Text, "")))
		if !found {
			return false
		}
		said = before + after
	}
	return !slices.ContainsFunc(f.Detail, diffDigest.Matches) || len(report) == 0
}

// detailLabel matches what a line of detail puts before the text that it quotes.
var detailLabel = pattern.New(`^(?:` + checks.Also + `)?(?:\S+\.go:\d+: )?(?:` + checks.Printed + `|Std(?:out|err):)?`)

// withoutRepeats returns the lines of detail that the quoted lines do not hold.
func withoutRepeats(detail, quoted []string) []string {
	all := explain.LettersOf(strings.Join(quoted, ""))
	return slices.DeleteFunc(slices.Clone(detail), func(s string) bool {
		return strings.Contains(all, explain.LettersOf(detailLabel.Replace(s, "")))
	})
}

// withoutStack drops the frames and the quoted source, for which a failure has its place and callers.
func withoutStack(report []text.Line) []text.Line {
	quotesSource := slices.ContainsFunc(report, func(l text.Line) bool { return explain.CodeLine.Matches(l.Text) && strings.HasSuffix(l.Text, "^") })
	var kept []text.Line
	hasNodeDiff, frameIndent := false, -1
	for _, l := range report {
		if frameIndent >= 0 && l.Indent > frameIndent {
			continue // the statement below a Python frame
		}
		hasNodeDiff = hasNodeDiff && l.Text != "... Skipped lines" || l.Text == "+ actual - expected" || strings.Contains(l.Text, " !== ") && len(kept) == 1
		switch frameIndent = -1; {
		case hasNodeDiff && secondDiff.Matches(l.Text):
			return kept
		case l.Text == "", reportTrivia.Matches(l.Text), quotesSource && explain.CodeLine.Matches(l.Text):
		case place.PythonFrame.Matches(l.Text):
			frameIndent = l.Indent
		case explain.IsDiffLine(l.Text) || !place.IsFrame(l.Text):
			kept = append(kept, l)
		}
	}
	return kept
}
