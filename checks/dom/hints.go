package dom

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/phrase"
)

// hints describe what a user would have seen when a step or an assertion failed.
func (b resultBuilder) hints() []string {
	hints := b.page.Hints
	if n := len(b.state.Dialogs); n > 0 {
		hints = append(hints, "a dialog said "+quote(b.state.Dialogs[n-1]))
	}
	if n := len(b.state.Popups); n > 0 {
		hints = append(hints, "another window opened, at "+b.app.Short(b.state.Popups[n-1])+"; to check that page, add a goto step")
	}
	if b.pageFailure == nil && b.isUnexpected(b.state.Location) {
		hints = append(hints, "the page is now "+b.app.Short(b.state.Location.String()))
	}
	return hints
}

func (b resultBuilder) passNote() string {
	parts := []string{phrase.Count(len(b.settings.Expect), "assertion"), phrase.Count(len(b.settings.Steps), "step"), phrase.Count(len(b.state.Dialogs), "dialog")}
	parts = slices.DeleteFunc(parts, func(part string) bool { return strings.HasPrefix(part, "0 ") })
	return cmp.Or(strings.Join(parts, ", "), "rendered")
}
