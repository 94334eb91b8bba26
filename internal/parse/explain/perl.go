package explain

import (
	"cmp"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	// perlFailure captures the name of a failed test, or the place of one that has no name.
	perlFailure = pattern.New(`^# +Failed test(?: '(.*?)'?| (at .+ line \d+\.))?$`)
	perlError   = pattern.New(`^([^#].*) (at \S+ line \d+)(?:, <\w*> \w+ \d+)?\.$`)
	proveFile   = pattern.New(`^(\S+\.t) \.\.`)
)

// perlSections reads what Test::More prints for a failed test, and why a file died under prove.
func perlSections(lines []text.Line) []Section {
	var all []Section
	// indents holds each section's indent, which is deeper within a subtest.
	var indents []int
	var lastError []text.Line
	file, open, ranToEnd := "", false, false
	for _, l := range lines {
		switch failure, died := perlFailure.Find(l.Text), perlError.Find(l.Text); {
		case failure != nil && len(all) > 0 && indents[len(all)-1] > l.Indent:
			for i := len(all) - 1; i >= 0 && indents[i] > l.Indent; i-- {
				all[i].Title, indents[i] = text.Shorten(failure[1]+" > "+all[i].Title, MaxText), l.Indent
			}
			open = false
		case failure != nil:
			all, indents = append(all, Section{failure[1], []text.Line{text.NewLine(failure[2])}}), append(indents, l.Indent)
			open = true
		case strings.HasPrefix(l.Text, "# Looks like "):
			open, ranToEnd = false, l.Indent == 0 && strings.Contains(l.Text, " you failed ")
		case open && strings.HasPrefix(l.Text, "#") && !strings.HasPrefix(l.Text, "# Seeded srand"):
			if !strings.HasPrefix(l.Text, "# +--") { // the border of Test2's table
				all[len(all)-1].Lines = append(all[len(all)-1].Lines, stripGutter(l.Raw))
			}
		case strings.HasPrefix(l.Text, "Dubious, test returned "):
			if !ranToEnd && lastError != nil {
				all, indents = append(all, Section{file, lastError}), append(indents, 0)
			}
			lastError, ranToEnd = nil, false
		default:
			if died != nil && !text.HasAnyPrefix(l.Text, "BEGIN failed", "Compilation failed") {
				lastError = []text.Line{text.NewLine(died[1]), text.NewLine(died[2])}
			}
			open, file = false, cmp.Or(proveFile.Group(l.Text), file)
		}
	}
	for i, s := range all {
		parsed := Parse(s.Lines)
		if s.Title == "" && len(parsed.Frames) > 0 {
			all[i].Title = parsed.Frames[0].Path
		}
		if len(parsed.Message) == 0 {
			all[i].Lines = append(all[i].Lines, text.NewLine("not ok"))
		}
	}
	return all
}
