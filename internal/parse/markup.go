package parse

import (
	"slices"
	"strings"
)

var (
	roleHeading    = re(`^[a-z]+:$`)
	accessibleName = re(`^Name (".+"):$`)
	markupLine     = re(`^(?:</?[a-zA-Z]|/?>$|[\w:-]+="|\.\.\.$)`)
)

// withoutMarkup cuts the page that Testing Library prints below a failed query to
// its text, and the list of its roles to their names.
func withoutMarkup(said []line) []line {
	isDump := func(l line) bool { return startsWithAny(l.text, "Ignored nodes: ", "Here are the accessible roles:") }
	start := slices.IndexFunc(said, isDump)
	if start < 0 {
		return said
	}
	var roles, texts []string
	role, inPage := "", false
	for _, l := range said[start:] {
		switch name := accessibleName.group(l.text); {
		case isDump(l):
			inPage, texts = l.text[0] == 'I', nil // the last dump is the whole page
		case inPage && !markupLine.matches(l.text):
			texts = append(texts, l.text)
		case roleHeading.matches(l.text):
			role = l.text
		case name != "" && (role != "" || roles == nil):
			roles, role = append(roles, role+" "+name), ""
		case name != "":
			roles[len(roles)-1] += ", " + name
		}
	}
	said = slices.Clone(said[:start])
	for _, text := range roles {
		said = append(said, newLine(shorten(text, longValue)))
	}
	if texts == nil {
		return append(said, newLine("the page has no text"))
	}
	return append(said, newLine(shorten("the page reads: "+strings.Join(texts, " · "), excerptWidth)))
}
