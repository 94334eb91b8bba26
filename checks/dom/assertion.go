package dom

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Assertion is one item of expect. With a Selector, the fields from Text to Attr
// describe the matching elements. Without one, Text describes the page.
type Assertion struct {
	Selector string  `toml:"selector" json:"selector,omitempty"`
	Text     string  `toml:"text" json:"text,omitempty"`
	Count    *int    `toml:"count" json:"count,omitempty"`
	Min      *int    `toml:"min" json:"min,omitempty"`
	Max      *int    `toml:"max" json:"max,omitempty"`
	Absent   bool    `toml:"absent" json:"absent,omitempty"`
	Hidden   bool    `toml:"hidden" json:"hidden,omitempty"`
	Enabled  *bool   `toml:"enabled" json:"enabled,omitempty"`
	Checked  *bool   `toml:"checked" json:"checked,omitempty"`
	Value    *string `toml:"value" json:"value,omitempty"`
	// Attr holds each attribute's exact value, or a bool for whether it is set.
	Attr map[string]any `toml:"attr" json:"attr,omitempty"`

	// Title is part of the page's title.
	Title string `toml:"title" json:"title,omitempty"`
	// URL is the final location. Setting it also allows a redirect.
	URL string `toml:"url" json:"url,omitempty" expand:"true"`
	// JS is an expression whose value, awaited, must be truthy.
	JS string `toml:"js" json:"js,omitempty"`
}

// Validate names the first key that is wrong.
func (a Assertion) Validate() error {
	counts := setKeys(map[string]bool{"count": a.Count != nil, "min": a.Min != nil, "max": a.Max != nil})
	states := setKeys(map[string]bool{
		"hidden": a.Hidden, "enabled": a.Enabled != nil, "checked": a.Checked != nil, "value": a.Value != nil, "attr": len(a.Attr) > 0,
	})
	switch elementKeys := slices.Concat(counts, states); {
	case a.Selector == "" && len(elementKeys) > 0:
		return fmt.Errorf(`%s: needs a selector beside it, as in selector = "ul li"`, elementKeys[0])
	case a.Selector == "" && a.Text == "" && a.Absent:
		return errors.New(`absent: needs a selector or a text beside it, as in { selector = ".error", absent = true }`)
	case strings.TrimSpace(a.Selector+a.Text+a.Title+a.URL+a.JS) == "":
		return errors.New(`selector: missing; write one of selector, text, title, url and js, as in { selector = "h1" }`)
	case a.Absent && (len(counts) > 0 || a.Hidden):
		return fmt.Errorf("absent: cannot hold together with %s; keep one of them", elementKeys[0])
	case a.Count != nil && len(counts) > 1:
		return errors.New("count: keep either count, or min and max")
	case a.Min != nil && a.Max != nil && *a.Min > *a.Max:
		return fmt.Errorf("min: %d is more than max, which is %d", *a.Min, *a.Max)
	}
	for _, name := range slices.Sorted(maps.Keys(a.Attr)) {
		switch a.Attr[name].(type) {
		case string, bool, int, int64:
		default:
			return fmt.Errorf(`attr: %s: want a text, or true or false for whether it is set, as in attr = { href = "/cart" }`, name)
		}
	}
	return nil
}

// isPositive reports whether an empty page would fail the assertion.
func (a Assertion) isPositive() bool {
	isNone := a.Count != nil && *a.Count == 0 || a.Max != nil && a.Min == nil
	return !a.Absent && !a.Hidden && !isNone
}

// needsVisibleMatch agrees with holds in js/assert.js.
func (a Assertion) needsVisibleMatch() bool {
	hasState := a.Enabled != nil || a.Checked != nil || a.Value != nil || len(a.Attr) > 0
	return !a.Absent && !a.Hidden && cmp.Or(a.Count, a.Min, a.Max) == nil && (a.Text != "" || !hasState)
}

// setKeys returns the keys whose value is true, sorted.
func setKeys(isSet map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(isSet)), func(key string) bool { return !isSet[key] })
}
