package dom

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/internal/browser/tab"
)

// An outline ends with about three lines of the page's text.
const outlineWidth, outlineText = 170, 480

// outline describes the page for verify page.
func (e *pageEnv) outline(ctx context.Context) (lines []string, status string) {
	var page struct {
		Lines []string
		Text  string
	}
	doc := e.journal.State().Document
	if doc.Failure == "" && e.tab.Call(ctx, &page, "outline") == nil {
		lines = e.cleanAll(page.Lines)
		for line := range strings.Lines(ansi.Wrap(tab.Truncate(e.clean(page.Text), outlineText), outlineWidth, "")) {
			lines = append(lines, "text: "+strings.TrimSpace(line))
		}
	}
	return lines, statusOf(doc)
}
