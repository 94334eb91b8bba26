package dom

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/checks"
)

// The page's own text ends an outline, in about three lines.
const (
	outlineWidth = 170
	outlineText  = 480
)

// outline describes the page, and puts its status in the result's note.
func (v *visit) outline(ctx context.Context, result *checks.Result) []string {
	doc := v.journal.state().document
	result.Note = statusNote(doc)
	var page struct {
		Lines []string
		Text  string
	}
	if doc.failure != "" || v.tab.call(ctx, &page, "outline") != nil {
		return nil
	}
	lines := v.wordAll(page.Lines)
	for line := range strings.Lines(ansi.Wrap(shorten(v.word(page.Text), outlineText), outlineWidth, "")) {
		lines = append(lines, "text: "+strings.TrimSpace(line))
	}
	return lines
}
