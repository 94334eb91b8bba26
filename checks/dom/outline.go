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
	IsFrame    bool
}

// outline describes the page, or the element that within selects. If there is none, it says why, and describes the page.
func (e *pageEnv) outline(ctx context.Context, within string) (lines []string, problem string) {
	if within != "" {
		part := e.outlinePart(ctx, within)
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

// outlinePart describes an element in any frame, and a frame by its content.
func (e *pageEnv) outlinePart(ctx context.Context, selector string) (part outlined) {
	frame, rest, err := e.tab.Locate(ctx, selector)
	if err == nil {
		err = frame.Call(ctx, &part, "outlinePart", rest)
	}
	switch {
	case err != nil:
		return outlined{Miss: err.Error()}
	case part.IsFrame:
		return e.outlinePart(ctx, selector+" >> body")
	case frame.Path != "" && part.Miss != "":
		part.Miss = "in " + frame.Path + ", " + part.Miss
	case frame.Path != "":
		part.Lines[0] += `; start selectors with "` + frame.Path + ` >> "`
	}
	return part
}

func (e *pageEnv) outlineLines(o outlined, textWidth int) []string {
	lines := e.cleanAll(o.Lines)
	for line := range strings.Lines(ansi.Wrap(tab.Truncate(e.clean(o.Text), textWidth), outlineWidth, "")) {
		lines = append(lines, "text: "+strings.TrimSpace(line))
	}
	return lines
}
