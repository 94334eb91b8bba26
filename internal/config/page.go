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

// minPageTimeout is the least time that a page gets when it takes its time-out from a route.
const minPageTimeout = 15 * time.Second

// PageCandidate is a page to open, with the server, needs and login of one configured check.
type PageCandidate struct {
	Check   *Check
	Headers map[string]string
	// ListedBy is a sitemap or a command. The candidate applies only if that lists the page.
	ListedBy web.Source
}

// Page returns the candidates for `verify page`. keys are those of a [[dom]] table,
// and empty ones are ignored. The last candidate always applies. If no check names
// the page, the checks whose paths come from a sitemap or a command come before it.
func (c *Config) Page(keys map[string]string) ([]PageCandidate, error) {
	raw := table{}
	for key, value := range keys {
		if value != "" {
			raw[key] = value
		}
	}
	plain, err := c.newCandidate(raw, nil)
	if err != nil {
		return nil, err
	}
	known := slices.DeleteFunc(slices.Clone(c.Checks), func(check *Check) bool {
		return check.Command() != nil || keys["server"] != "" && check.Server != plain.Check.Server
	})
	last := plain
	if model := bestModel(known, plain.Check.Source.Path); model != nil {
		if last, err = c.newCandidate(raw, model); err != nil || !expectsRefusal(model) {
			return []PageCandidate{last}, err
		}
	}
	var candidates []PageCandidate
	for _, model := range known {
		if model.Source.Path != "" || model.MayWrite() || web.IsURL(keys["path"]) && !isOnServer(model.Server, keys["path"]) {
			continue
		}
		candidate, err := c.newCandidate(raw, model)
		if err != nil {
			return nil, err
		}
		if candidate.ListedBy = model.Source; candidate.differsFrom(plain) {
			candidates = append(candidates, candidate)
		}
	}
	return append(candidates, last), nil
}

// newCandidate reads the table, and takes the keys that it does not set from model, if that is not nil.
func (c *Config) newCandidate(raw table, model *Check) (PageCandidate, error) {
	t, err := c.readTable(checks.DOM, raw)
	if err != nil {
		return PageCandidate{}, err
	}
	candidate := PageCandidate{Check: t.checks[0]}
	page := candidate.Check
	if model == nil {
		return candidate, t.linkNeeds(newIndex(c.Checks))
	}
	page.Server = model.Server
	if err := t.linkNeeds(newIndex(c.Checks)); err != nil {
		return candidate, err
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
		if own.Viewports == nil {
			own.Viewports = settings.Viewports
		}
		own.Timeout, own.Allow, own.Ignore, own.Visual = cmp.Or(own.Timeout, settings.Timeout), settings.Allow, settings.Ignore, settings.Visual
		if len(settings.Steps) == 0 { // with steps, the status is that of the last page
			own.Status = settings.Status
		}
	case *route.Settings:
		if candidate.Headers = settings.Headers; len(candidate.Headers) > 0 {
			page.Unable = cmp.Or(page.Unable, model.Unable)
		}
		if settings.Timeout > own.Timeout && raw["timeout"] == nil {
			own.Timeout = max(settings.Timeout, minPageTimeout)
		}
	}
	return candidate, nil
}

func (p PageCandidate) differsFrom(plain PageCandidate) bool {
	own, base := p.Check.Settings.(*dom.Settings), plain.Check.Settings.(*dom.Settings)
	isExtra := func(need *Check) bool { return !slices.Contains(plain.Check.Needs, need) }
	return p.Check.Server != plain.Check.Server || slices.ContainsFunc(p.Check.Needs, isExtra) ||
		len(p.Headers)+len(own.Allow)+len(own.Ignore)+len(own.Status) > 0 || own.Viewport() != base.Viewport() || own.Timeout != base.Timeout
}

// bestModel picks, among the checks that list a path, the one most likely to reach its content.
func bestModel(known []*Check, path string) (best *Check) {
	var bestCriteria []bool
	for _, check := range known {
		if check.Source.Path == "" || !SamePage(fixedURL(check.Server), check.Source.Path, path) {
			continue
		}
		settings, isRoute := check.Settings.(*route.Settings)
		criteria := []bool{
			!check.MayWrite(), !expectsRefusal(check), check.Source.Path == path,
			check.Login != nil || isRoute && len(settings.Headers) > 0, len(check.Needs) > 0, !isRoute,
		}
		if best == nil || isBetter(criteria, bestCriteria) {
			best, bestCriteria = check, criteria
		}
	}
	return best
}

// isBetter compares two lists of criteria. The first that differs decides.
func isBetter(criteria, others []bool) bool {
	for i, met := range criteria {
		if met != others[i] {
			return met
		}
	}
	return false
}

// expectsRefusal reports whether the check expects a redirect or an error, as for a visitor who is not signed in.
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

func isOnServer(s *Server, address string) bool {
	return fixedURL(s) != "" && strings.HasPrefix(address+"/", fixedURL(s)+"/")
}
