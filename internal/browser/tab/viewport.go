package tab

import (
	"context"

	"github.com/go-rod/rod/lib/proto"
)

// Size is a viewport's size in CSS pixels.
type Size struct {
	Width, Height int
	// HasTouch makes it a touch screen, whose pointer is coarse and cannot hover.
	HasTouch bool
}

// Resize sets the size of the viewport and of the screen. Unlike a phone, the tab lays a page out at
// that width whatever its meta viewport says, so that content which is too wide overflows and is not shrunk.
func (t *Tab) Resize(ctx context.Context, size Size) error {
	if size == t.size {
		return nil
	}
	t.size = size
	return t.Send(ctx, size.emulation()...)
}

func (s Size) emulation() []proto.Request {
	requests := []proto.Request{proto.EmulationSetDeviceMetricsOverride{
		Width: s.Width, Height: s.Height, ScreenWidth: &s.Width, ScreenHeight: &s.Height, DeviceScaleFactor: 1,
	}}
	if s.HasTouch {
		requests = append(requests, proto.EmulationSetTouchEmulationEnabled{Enabled: true, MaxTouchPoints: new(5)})
	}
	return requests
}

// CanResize is false between a touch screen and any other. Once touch is turned off, headless Chromium 156 has no pointer at all.
func (t *Tab) CanResize(size Size) bool {
	return size.HasTouch == t.size.HasTouch
}
