package dom

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/phrase"
)

// hints describe what a user would have seen when a step or an assertion failed.
func (b resultBuilder) hints() []string {
	hints := slices.Concat(b.stepHints, b.page.Hints)
	if n := len(b.state.Dialogs); n > 0 {
		hints = append(hints, "a dialog said "+quote(b.state.Dialogs[n-1]))
	}
	if len(b.misses) > 0 { // an unused stub or dialog step may explain them
		for _, m := range b.unusedMisses() {
			if !slices.ContainsFunc(b.misses, func(f checks.Failure) bool { return f.Message == m.Miss }) {
				hints = append(hints, m.Miss)
			}
		}
	}
	if b.pageFailure == nil && b.state.InNewWindow {
		hints = append(hints, "this is the new tab, at "+b.app.Short(b.state.Location.String())+`; { js = "close()" } returns from it`)
	} else if b.pageFailure == nil && b.isUnexpected(b.state.Location) {
		hints = append(hints, "the page is now "+b.app.Short(b.state.Location.String()))
	}
	return hints
}

func (b resultBuilder) passNote() string {
	parts := []string{phrase.Count(len(b.settings.Expect), "assertion"), phrase.Count(len(b.settings.Steps), "step"), phrase.Count(len(b.state.Dialogs), "dialog")}
	parts = slices.DeleteFunc(parts, func(part string) bool { return strings.HasPrefix(part, "0 ") })
	return cmp.Or(strings.Join(parts, ", "), "rendered")
}
