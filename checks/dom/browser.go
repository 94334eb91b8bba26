// Package dom checks pages in a real Chromium.
package dom

import (
	"context"

	"github.com/verify/verify/checks"
)

// Browser is the one browser of a run. It is safe for concurrent use.
type Browser struct {
	settings BrowserSettings
}

// NewBrowser returns a browser that starts on first use.
func NewBrowser(settings BrowserSettings) *Browser {
	return &Browser{settings: settings}
}

// Warm starts the browser in the background.
func (b *Browser) Warm() {}

// Close ends the browser.
func (b *Browser) Close() {}

// Run opens a page, takes the steps, and judges what it shows.
func (b *Browser) Run(context.Context, Settings, string, checks.Target) checks.Result {
	return checks.Result{
		Status:   checks.Verdict(checks.Evidence{Unable: true}),
		Failures: []checks.Failure{{Message: "this build cannot drive a browser"}},
	}
}

// Login is Run, and also gives the cookies and local storage that the page left.
func (b *Browser) Login(ctx context.Context, s Settings, path string, target checks.Target) (checks.Result, checks.Session) {
	return b.Run(ctx, s, path, target), checks.Session{}
}

// Outline is Run, and also describes the page in lines of text.
func (b *Browser) Outline(ctx context.Context, s Settings, path string, target checks.Target) (checks.Result, []string) {
	return b.Run(ctx, s, path, target), nil
}
