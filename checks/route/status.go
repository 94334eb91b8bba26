package route

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/internal/web"
)

// expects reports whether the check's status or redirect key accepts this response.
func (v visit) expects(status int, location *url.URL) bool {
	if v.Redirect == "" {
		return slices.Contains(v.Status, status)
	}
	return status/100 == 3 && location != nil && (len(v.Status) == 0 || slices.Contains(v.Status, status)) && v.matchesRedirect(location)
}

// matchesRedirect ignores a trailing slash, and query parameters that Redirect omits, such as ?next=.
func (v visit) matchesRedirect(location *url.URL) bool {
	want, err := v.address.Parse(v.Redirect)
	if err != nil || !web.SameOrigin(want, location) {
		return false
	}
	query := location.Query()
	for name, values := range want.Query() {
		if !slices.Equal(values, query[name]) {
			return false
		}
	}
	same := func(path string) bool {
		return strings.TrimSuffix(path, "/") == strings.TrimSuffix(location.Path, "/")
	}
	if base, err := web.Address(v.target.BaseURL, v.Redirect); err == nil && same(base.Path) {
		return true // the server's url ends in a directory
	}
	return same(want.Path)
}

// expectation describes the check's status and redirect keys, as in "want 200 or 204". It may be empty.
func (v visit) expectation() string {
	codes := make([]string, len(v.Status))
	for i, status := range v.Status {
		codes[i] = strconv.Itoa(status)
	}
	switch listed := strings.Join(codes, " or "); {
	case v.Redirect != "":
		return "want " + cmp.Or(listed, "a redirect") + " to " + v.Redirect
	case listed != "":
		return "want " + listed
	default:
		return ""
	}
}
