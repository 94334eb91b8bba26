package dom

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Settings are the keys of a [[dom]] table.
type Settings struct {
	// Steps run in order once the page is quiet.
	Steps []Step `toml:"steps"`
	// Expect must all hold at the same time, after the last step.
	Expect []Assertion `toml:"expect"`
	// Stubs answer requests in the server's place. Each must match one.
	Stubs []Stub `toml:"stubs" json:",omitempty"`
	// Viewports are WIDTHxHEIGHT in CSS pixels. Each is a check of its own, whose settings hold only that one.
	Viewports []string `toml:"viewport"`
	// Visual says what a visual fault is: "warn", which is the default, "fail" or "off".
	Visual string `toml:"visual"`
	// Allow names the rules to turn off.
	Allow []string `toml:"allow"`
	// Ignore drops the messages and URLs that contain one of these texts.
	Ignore []string `toml:"ignore"`
	// Status lists the acceptable statuses of the page. The default is any below 400.
	Status  []int         `toml:"status"`
	Timeout time.Duration `toml:"timeout"`
}

// Validate names the first key that is wrong.
func (s Settings) Validate() error {
	for _, viewport := range s.Viewports {
		if _, err := parseViewport(viewport); err != nil {
			return err
		}
	}
	if !slices.Contains([]string{"", "warn", "fail", "off"}, s.Visual) {
		return fmt.Errorf(`visual: %q is not a choice; write "warn", "fail" or "off"`, s.Visual)
	}
	for _, name := range s.Allow {
		if known := ruleNames(false); !slices.Contains(known, name) {
			return fmt.Errorf("allow: no default check is called %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	if slices.ContainsFunc(s.Ignore, func(text string) bool { return strings.TrimSpace(text) == "" }) {
		return errors.New(`ignore: an empty text would hide every message; write part of one, as in ignore = ["analytics"]`)
	}
	for _, status := range s.Status {
		if status < 200 || status > 599 {
			return fmt.Errorf("status: no page has the status %d; write one from 200 to 599", status)
		}
	}
	return nil
}

// BrowserSettings are the keys of the [browser] table.
type BrowserSettings struct {
	// Path is the browser's executable. VERIFY_BROWSER overrides it.
	Path string `toml:"path" expand:"true"`
	// URL is the DevTools address of a remote browser.
	URL string `toml:"url" expand:"true"`
	// Sandbox is on unless this is false, or the user is root.
	Sandbox *bool `toml:"sandbox"`
	// Args are extra command-line flags.
	Args []string `toml:"args"`
	// Tabs is how many pages may be open at once, or zero for the default.
	Tabs int `toml:"tabs"`
}

const maxTabs = 64

// Validate names the first key that is wrong.
func (s BrowserSettings) Validate() error {
	if s.Tabs > maxTabs {
		return fmt.Errorf("tabs: %d is past the limit of %d", s.Tabs, maxTabs)
	}
	if s.URL == "" {
		return nil
	}
	if s.Path != "" || s.Sandbox != nil || len(s.Args) > 0 {
		return errors.New("url: a browser that runs elsewhere takes no path, sandbox or args; keep either those or url")
	}
	address, err := url.Parse(s.URL)
	if err != nil || address.Host == "" || !slices.Contains([]string{"ws", "wss", "http", "https"}, address.Scheme) {
		return errors.New(`url: want the browser's DevTools address, such as "http://localhost:9222" or "ws://…"`)
	}
	return nil
}
