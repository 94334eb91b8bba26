package explain

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	roleHeading    = pattern.New(`^[a-z]+:$`)
	accessibleName = pattern.New(`^Name (".+"):$`)
	markupLine     = pattern.New(`^(?:</?[a-zA-Z]|/?>$|[\w:-]+="|\.\.\.$)`)
)

func isDOMDump(l text.Line) bool {
	return text.HasAnyPrefix(l.Text, "Ignored nodes: ", "Here are the accessible roles:")
}

// condenseMarkup shortens what Testing Library prints below a failed query: the DOM to its text, and roles to names.
func condenseMarkup(lines []text.Line) []text.Line {
	start := slices.IndexFunc(lines, isDOMDump)
	if start < 0 {
		return lines
	}
	var roles, texts []string
	role, inPage := "", false
	for _, l := range lines[start:] {
		switch name := accessibleName.Group(l.Text); {
		case isDOMDump(l):
			inPage, texts = l.Text[0] == 'I', nil // the last dump is the whole page
		case inPage && !markupLine.Matches(l.Text):
			texts = append(texts, l.Text)
		case roleHeading.Matches(l.Text):
			role = l.Text
		case name != "" && (role != "" || roles == nil):
			roles, role = append(roles, role+" "+name), ""
		case name != "":
			roles[len(roles)-1] += ", " + name
		}
	}
	lines = slices.Clone(lines[:start])
	for _, s := range roles {
		lines = append(lines, text.NewLine(text.Shorten(s, LongValue)))
	}
	if texts == nil {
		return append(lines, text.NewLine("the page has no text"))
	}
	return append(lines, text.NewLine(text.Shorten("the page reads: "+strings.Join(texts, " · "), ExcerptWidth)))
}
