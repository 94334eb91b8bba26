package dom

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/internal/browser/tab"
)

// A page's outline ends with about three lines of its text, and that of an element with about five.
const outlineWidth, pageText, partText = 170, 480, 820

// outlined is what js/outline.js and js/outline_part.js return.
type outlined struct {
	Lines      []string
	Text, Miss string
}

// outline describes the page, or the element that within selects. If there is none, it says why, and describes the page.
func (e *pageEnv) outline(ctx context.Context, within string) (lines []string, problem string) {
	if within != "" {
		var part outlined
		if err := e.tab.Call(ctx, &part, "outlinePart", within); err != nil {
			part.Miss = err.Error()
		}
		if part.Miss == "" {
			return e.outlineLines(part, partText), ""
		}
		problem = "--within: " + e.clean(part.Miss)
	}
	var page outlined
	if err := e.tab.Call(ctx, &page, "outline"); err != nil {
		return []string{"no outline: " + e.clean(err.Error())}, problem
	}
	return e.outlineLines(page, pageText), problem
}

func (e *pageEnv) outlineLines(o outlined, textWidth int) []string {
	lines := e.cleanAll(o.Lines)
	for line := range strings.Lines(ansi.Wrap(tab.Truncate(e.clean(o.Text), textWidth), outlineWidth, "")) {
		lines = append(lines, "text: "+strings.TrimSpace(line))
	}
	return lines
}
