package explain

import (
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	catchRuler   = pattern.New(`^-{79}$`)
	catchMessage = pattern.New(`^(.+?[:(]\d+\)?): (FAILED|PASSED|SKIPPED|warning|FAILED - but was ok):$`)
)

// catchSections reads Catch2, which prints the names of a test and its sections between two rulers.
func catchSections(lines []text.Line) []Section {
	var all []Section
	title, inTitle, open := "", false, false
	for _, l := range lines {
		switch m := catchMessage.Find(l.Raw); {
		case catchRuler.Matches(l.Raw):
			if inTitle, open = !inTitle, false; inTitle {
				title = ""
			}
		case inTitle:
			title = text.Shorten(text.Join(" / ", title, l.Text), MaxText)
		case m != nil && title != "":
			if open = m[2] == "FAILED"; open {
				all = append(all, Section{title, []text.Line{text.NewLine(m[1])}})
			}
		case open && (l.Indent > 0 || strings.HasSuffix(l.Text, ":")):
			all[len(all)-1].Lines = append(all[len(all)-1].Lines, l)
		default:
			open = false
		}
	}
	return all
}
