// Package route sends HTTP requests to a server and checks the responses.
package route

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/verify/verify/internal/web"
)

// Settings are the keys of a [[routes]] table, apart from its paths.
type Settings struct {
	Method  string            `toml:"method"`
	Headers map[string]string `toml:"headers" expand:"true"`
	Body    string            `toml:"body" expand:"true"`

	// Status lists the codes that pass. The default is any 2xx, or any 3xx if Redirect is set.
	Status []int `toml:"status"`
	// Redirect is where the route must redirect to. The assertions below then apply to that page.
	Redirect    string   `toml:"redirect" expand:"true"`
	ContentType string   `toml:"content_type"`
	Contains    []string `toml:"contains"`
	NotContains []string `toml:"not_contains"`
	// JSON maps gjson paths to their expected values.
	JSON    map[string]any `toml:"json"`
	MaxTime time.Duration  `toml:"max_time"`
	// Capture maps variables to where their values are, for the checks that need this one.
	Capture map[string]Capture `toml:"capture"`
	// Allow switches default checks off.
	Allow []string `toml:"allow"`

	Timeout time.Duration `toml:"timeout"`
}

// The default checks, as Allow names them.
const (
	blank     = "blank"
	errorPage = "error-page"
	samePage  = "same-page"
)

// Validate returns an error for the first invalid key.
func (s Settings) Validate() error {
	return cmp.Or(s.validateRequest(), s.validateStatus(), s.validateAssertions(), s.validateCaptures())
}

func (s Settings) validateRequest() error {
	if s.Method != "" && !httpguts.ValidHeaderFieldName(s.Method) { // both are tokens in RFC 9110
		return fmt.Errorf(`method: %q is not a method; write one such as "POST"`, s.Method)
	}
	return web.ValidateHeaders(s.Headers)
}

func (s Settings) validateStatus() error {
	for _, status := range s.Status {
		if status < 100 || status > 599 {
			return fmt.Errorf("status: %d is not an HTTP status; write one from 100 to 599", status)
		}
		if s.Redirect != "" && status/100 != 3 {
			return fmt.Errorf("status: with redirect it is the redirect's own, and %d is none; write a 3xx, or drop the key", status)
		}
	}
	if _, err := url.Parse(s.Redirect); s.Redirect != "" && (err != nil || !strings.HasPrefix(s.Redirect, "/") && !web.IsURL(s.Redirect)) {
		return fmt.Errorf("redirect: %q is neither a path nor a URL; start it with / or http://", s.Redirect)
	}
	return nil
}

func (s Settings) validateAssertions() error {
	for _, name := range s.Allow {
		if !slices.Contains([]string{blank, errorPage, samePage}, name) {
			return fmt.Errorf("allow: routes have no default check %q; write %s, %s or %s", name, blank, errorPage, samePage)
		}
	}
	switch {
	case slices.Contains(s.Contains, ""):
		return errors.New("contains: every body holds the empty text; write the text to look for")
	case slices.Contains(s.NotContains, ""):
		return errors.New("not_contains: every body holds the empty text; write the text to look for")
	case s.method() == http.MethodHead && s.readsBody():
		return errors.New(`method: a HEAD request gets no body for contains, not_contains, json or capture; write "GET"`)
	}
	if _, err := json.Marshal(s.JSON); err != nil {
		return errors.New("json: JSON has no nan or inf; write a finite number")
	}
	return nil
}

func (s Settings) method() string {
	return cmp.Or(strings.ToUpper(s.Method), http.MethodGet)
}

// isSafe reports whether the request may be sent twice.
func (s Settings) isSafe() bool {
	return s.method() == http.MethodGet || s.method() == http.MethodHead
}

func (s Settings) readsBody() bool {
	return len(s.Contains)+len(s.NotContains)+len(s.JSON) > 0 || s.captures(Capture.readsBody)
}

func (s Settings) allows(check string) bool {
	return slices.Contains(s.Allow, check)
}
