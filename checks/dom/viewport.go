package dom

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/parse/text"
)

const (
	maxViewport = 10000
	// A viewport narrower than minTabletWidth is a phone's.
	minTabletWidth = 600
)

// screen returns the check's viewport. A phone's is a touch screen, unless a step needs a mouse.
func (s Settings) screen() (tab.Size, error) {
	size, err := parseViewport(s.Viewport())
	size.HasTouch = isPhone(size) && !slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Hover != "" || step.Drag != "" })
	return size, err
}

func isPhone(size tab.Size) bool {
	return size.Width < minTabletWidth
}

func parseViewport(viewport string) (tab.Size, error) {
	if viewport == "" {
		return tab.Size{Width: 1280, Height: 800}, nil
	}
	w, h, _ := strings.Cut(strings.ToLower(viewport), "x")
	width, height := text.Number(strings.TrimSpace(w)), text.Number(strings.TrimSpace(h))
	if min(width, height) < 1 || max(width, height) > maxViewport {
		return tab.Size{}, fmt.Errorf(`viewport: want WIDTHxHEIGHT, each from 1 to %d, such as "390x844"`, maxViewport)
	}
	return tab.Size{Width: width, Height: height}, nil
}

// Viewport is the viewport of one check, or "" for the default.
func (s Settings) Viewport() string {
	if len(s.Viewports) == 0 {
		return ""
	}
	return s.Viewports[0]
}
