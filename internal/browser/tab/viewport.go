package tab

import (
	"context"

	"github.com/go-rod/rod/lib/proto"
)

// Size is a viewport's size in CSS pixels.
type Size struct{ Width, Height int }

// Resize sets the size of the viewport and of the screen.
func (t *Tab) Resize(ctx context.Context, size Size) error {
	if size == t.size {
		return nil
	}
	t.size = size
	return proto.EmulationSetDeviceMetricsOverride{
		Width: size.Width, Height: size.Height, ScreenWidth: &size.Width, ScreenHeight: &size.Height, DeviceScaleFactor: 1,
	}.Call(t.Client(ctx))
}
