package route

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/internal/web"
)

// declares reports whether the check names this status or redirect.
func (v visit) declares(status int, location *url.URL) bool {
	if v.Redirect == "" {
		return slices.Contains(v.Status, status)
	}
	return status/100 == 3 && location != nil && (len(v.Status) == 0 || slices.Contains(v.Status, status)) && v.leadsTo(location)
}

// leadsTo ignores a final slash, and the parameters that Redirect leaves out, such as where to return to.
func (v visit) leadsTo(location *url.URL) bool {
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
		return true // the server's url ends in a folder
	}
	return same(want.Path)
}

// wanted words what the check declares, if anything.
func (v visit) wanted() string {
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
