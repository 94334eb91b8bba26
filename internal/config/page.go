package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/dom"
	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/web"
)

// leastPageTimeout keeps a route's short time-out from hurrying a browser.
const leastPageTimeout = 15 * time.Second

// PageWay is one way to open a page: with what one check gives it.
type PageWay struct {
	Check   *Check
	Headers map[string]string
	// ListedBy is a sitemap or a command. The way holds only if that gives the page.
	ListedBy web.Source
}

// Page gives the ways to open the page of a [[dom]] table with these keys, of
// which empty ones are left out. The last way always holds. Others come before
// it when no check names the page, but some have their paths from elsewhere.
func (c *Config) Page(keys map[string]string) ([]PageWay, error) {
	raw := table{}
	for key, value := range keys {
		if value != "" {
			raw[key] = value
		}
	}
	plain, err := c.pageLike(raw, nil)
	if err != nil {
		return nil, err
	}
	known := slices.DeleteFunc(slices.Clone(c.Checks), func(check *Check) bool {
		return check.Command() != nil || keys["server"] != "" && check.Server != plain.Check.Server
	})
	last := plain
	if model := bestModel(known, plain.Check.Source.Path); model != nil {
		if last, err = c.pageLike(raw, model); err != nil || !expectsRefusal(model) {
			return []PageWay{last}, err
		}
	}
	var ways []PageWay
	for _, model := range known {
		if model.Source.Path != "" || model.RunsAlone() || web.IsURL(keys["path"]) && !isOn(model.Server, keys["path"]) {
			continue
		}
		way, err := c.pageLike(raw, model)
		if err != nil {
			return nil, err
		}
		if way.ListedBy = model.Source; way.differsFrom(plain) {
			ways = append(ways, way)
		}
	}
	return append(ways, last), nil
}

// pageLike reads the table, and fills in what it leaves open from the model, if there is one.
func (c *Config) pageLike(raw table, model *Check) (PageWay, error) {
	t, err := c.readTable(checks.DOM, raw)
	if err != nil {
		return PageWay{}, err
	}
	way := PageWay{Check: t.checks[0]}
	page := way.Check
	if model == nil {
		return way, t.linkNeeds(newIndex(c.Checks))
	}
	page.Server = model.Server
	if err := t.linkNeeds(newIndex(c.Checks)); err != nil {
		return way, err
	}
	for _, need := range model.Needs {
		if page.Login == nil || need != model.Login {
			page.Needs = append(page.Needs, need)
		}
	}
	page.Login = cmp.Or(page.Login, model.Login)
	own := page.Settings.(*dom.Settings)
	switch settings := model.Settings.(type) {
	case *dom.Settings:
		own.Viewport, own.Timeout = cmp.Or(own.Viewport, settings.Viewport), cmp.Or(own.Timeout, settings.Timeout)
		own.Allow, own.Ignore = settings.Allow, settings.Ignore
		if len(settings.Steps) == 0 { // or else it is the status of where they lead
			own.Status = settings.Status
		}
	case *route.Settings:
		if way.Headers = settings.Headers; len(way.Headers) > 0 {
			page.Unable = cmp.Or(page.Unable, model.Unable)
		}
		if settings.Timeout > own.Timeout && raw["timeout"] == nil {
			own.Timeout = max(settings.Timeout, leastPageTimeout)
		}
	}
	return way, nil
}

func (w PageWay) differsFrom(plain PageWay) bool {
	own, usual := w.Check.Settings.(*dom.Settings), plain.Check.Settings.(*dom.Settings)
	isExtra := func(need *Check) bool { return !slices.Contains(plain.Check.Needs, need) }
	return w.Check.Server != plain.Check.Server || slices.ContainsFunc(w.Check.Needs, isExtra) ||
		len(w.Headers)+len(own.Allow)+len(own.Ignore)+len(own.Status) > 0 || own.Viewport != usual.Viewport || own.Timeout != usual.Timeout
}

// bestModel chooses, among the checks of a page, the one that gets to see most of it.
func bestModel(known []*Check, path string) (best *Check) {
	var bestMerits []bool
	for _, check := range known {
		if check.Source.Path == "" || !SamePage(fixedURL(check.Server), check.Source.Path, path) {
			continue
		}
		settings, isRoute := check.Settings.(*route.Settings)
		merits := []bool{
			!check.RunsAlone(), !expectsRefusal(check), check.Source.Path == path,
			check.Login != nil || isRoute && len(settings.Headers) > 0, len(check.Needs) > 0, !isRoute,
		}
		if best == nil || isBetter(merits, bestMerits) {
			best, bestMerits = check, merits
		}
	}
	return best
}

// isBetter goes by the first merit that only one of the two has.
func isBetter(merits, others []bool) bool {
	for i, merit := range merits {
		if merit != others[i] {
			return merit
		}
	}
	return false
}

// expectsRefusal is true of a check that a stranger is turned away.
func expectsRefusal(check *Check) bool {
	isRefusal := func(status int) bool { return status >= 300 }
	if settings, ok := check.Settings.(*route.Settings); ok {
		return settings.Redirect != "" || slices.ContainsFunc(settings.Status, isRefusal)
	}
	return slices.ContainsFunc(check.Settings.(*dom.Settings).Status, isRefusal)
}

// SamePage compares two paths or URLs, apart from a query, a fragment and a final
// slash. Paths are on baseURL, which is empty if the server's port is not known yet.
func SamePage(baseURL, a, b string) bool {
	baseURL = cmp.Or(baseURL, "http://server.invalid")
	first, errA := web.Address(baseURL, a)
	second, errB := web.Address(baseURL, b)
	return errA == nil && errB == nil && web.SameOrigin(first, second) && strings.TrimSuffix(first.Path, "/") == strings.TrimSuffix(second.Path, "/")
}

// fixedURL is the server's address, if checks.toml gives all of it.
func fixedURL(s *Server) string {
	if s == nil || strings.Contains(s.URL, "${") {
		return ""
	}
	return strings.TrimRight(s.URL, "/")
}

func isOn(s *Server, address string) bool {
	return fixedURL(s) != "" && strings.HasPrefix(address+"/", fixedURL(s)+"/")
}
