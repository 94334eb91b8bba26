package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/dom"
	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/web"
)

// PageCandidate is a path to open or request, with the server, needs and login of one configured check.
type PageCandidate struct {
	Check *Check
	// Headers are for the browser to add. A route has its own.
	Headers map[string]string
	// Unsent names what the login captures, if no route shows how to send it to this server.
	Unsent []string
	// ListedBy is a sitemap or a command. The candidate applies only if that lists the page.
	ListedBy web.Source
}

// PageRequest is a path on the command line, with its flags.
type PageRequest struct {
	Kind checks.Kind
	// Keys are those of a table of the kind. Empty ones are ignored.
	Keys map[string]string
	// Steps are items of steps, in TOML.
	Steps []string
	// Check names the [[dom]] check whose page is wanted, after its steps.
	Check string
	// KeepsAssertions applies those of a check that makes the same request, so that the two verdicts agree.
	KeepsAssertions bool
}

// pageBuilder makes the candidates for one request.
type pageBuilder struct {
	*Config
	PageRequest
	raw table
}

// Page returns the candidates for a request. The last always applies. If no check names
// the path, the checks whose paths come from a sitemap or a command come before it.
func (c *Config) Page(request PageRequest) ([]PageCandidate, error) {
	raw, err := request.table()
	if err != nil {
		return nil, err
	}
	b := pageBuilder{c, request, raw}
	if request.Check != "" {
		candidate, err := b.afterCheck()
		return []PageCandidate{candidate}, err
	}
	plain, err := b.newCandidate(nil)
	if err != nil {
		return nil, err
	}
	known := slices.DeleteFunc(slices.Clone(c.Checks), func(check *Check) bool {
		return check.Command() != nil || raw["server"] != nil && check.Server != plain.Check.Server
	})
	last, path := plain, plain.Check.Source.Path
	if model := bestModel(known, path); model != nil {
		if last, err = b.newCandidate(model); err != nil || !expectsRefusal(model) {
			return []PageCandidate{last}, err
		}
	}
	var candidates []PageCandidate
	for _, model := range known {
		if model.Source.Path != "" || model.MayWrite() || web.IsURL(path) && !isOnServer(model.Server, path) {
			continue
		}
		candidate, err := b.newCandidate(model)
		if err != nil {
			return nil, err
		}
		if candidate.ListedBy = model.Source; candidate.differsFrom(plain) {
			candidates = append(candidates, candidate)
		}
	}
	return append(candidates, last), nil
}

func (r PageRequest) table() (table, error) {
	raw := table{}
	for key, value := range r.Keys {
		if value != "" {
			raw[key] = value
		}
	}
	var steps []any
	for i, text := range r.Steps {
		if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
			text = "{" + text + "}"
		}
		parsed, err := parseTOML("step = " + text)
		if err != nil || len(parsed) != 1 {
			return nil, fmt.Errorf("--step %d is not TOML\nhint: write --step '{ click = \"#buy\" }', with both kinds of quotes", i+1)
		}
		if list, isList := parsed["step"].([]any); isList {
			steps = append(steps, list...)
		} else {
			steps = append(steps, parsed["step"])
		}
	}
	if steps != nil {
		raw["steps"] = steps
	}
	return raw, nil
}

// afterCheck returns the named check, with the request's keys in place of its own, and further steps after its own.
func (b pageBuilder) afterCheck() (PageCandidate, error) {
	named, err := newIndex(b.OfKind(checks.DOM)).resolve([]string{b.Check})
	if err != nil {
		return PageCandidate{}, wrapAt("--check: [[dom]]", err)
	}
	model := named[0]
	if b.raw["path"] == nil {
		if model.Source.Path == "" || slices.ContainsFunc(named, func(other *Check) bool { return other.Source.Path != model.Source.Path }) {
			return PageCandidate{}, fmt.Errorf("--check: %q has several pages\nhint: give the path of one too", b.Check)
		}
		b.raw["path"] = "/"
	}
	candidate, err := b.newCandidate(model)
	if err != nil {
		return candidate, err
	}
	page, settings := candidate.Check, *model.Settings.(*dom.Settings)
	if b.Keys["path"] == "" {
		page.Name, page.Source = model.Name, model.Source
	}
	own := page.Settings.(*dom.Settings)
	if len(own.Steps) > 0 {
		settings.Expect, settings.Status = nil, nil // they are of the page before these steps
		page.Name += " and more steps"
	}
	settings.Steps, settings.Viewports, settings.Timeout = slices.Concat(settings.Steps, own.Steps), own.Viewports, own.Timeout
	page.Settings, page.Unable = &settings, cmp.Or(page.Unable, model.Unable)
	return candidate, nil
}

// newCandidate reads the table, and takes the keys that it does not set from model, if that is not nil.
func (b pageBuilder) newCandidate(model *Check) (PageCandidate, error) {
	t, err := b.readTable(b.Kind, b.raw)
	if err != nil {
		return PageCandidate{}, err
	}
	candidate := PageCandidate{Check: t.checks[0]}
	page := candidate.Check
	login, _ := findLogin(newIndex(b.Checks), t.visit.Login) // linkNeeds reports a wrong name
	signedIn := b.signedInRoute(login, page, model)
	if login != nil && signedIn == nil {
		candidate.Unsent = login.captures()
	}
	if like := cmp.Or(model, signedIn); like != nil && b.raw["server"] == nil {
		page.Server = like.Server
	}
	for _, from := range []*Check{model, signedIn} {
		if from != nil {
			page.Variables = slices.Concat(page.Variables, from.Variables)
		}
	}
	if err := t.linkNeeds(newIndex(b.Checks)); err != nil {
		return candidate, err
	}
	if model != nil {
		inheritNeeds(page, model)
		b.inheritSettings(page, model)
	}
	candidate.Headers = inheritHeaders(page, model, signedIn)
	if settings, isRoute := page.Settings.(*route.Settings); isRoute {
		settings.Headers, candidate.Headers = candidate.Headers, nil
	}
	return candidate, nil
}

func (p PageCandidate) differsFrom(plain PageCandidate) bool {
	isExtra := func(need *Check) bool { return !slices.Contains(plain.Check.Needs, need) }
	return p.Check.Server != plain.Check.Server || slices.ContainsFunc(p.Check.Needs, isExtra) ||
		!maps.Equal(p.Headers, plain.Headers) || !reflect.DeepEqual(p.Check.Settings, plain.Check.Settings)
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

// Unlisted splits the arguments of `verify routes` or `verify dom` into paths that name no check, and names.
// The path of a page with several viewports names them all.
func (c *Config) Unlisted(kind checks.Kind, args []string) (paths, names []string) {
	all := c.OfKind(kind)
	listed := newIndex(all)
	for _, arg := range args {
		if !strings.HasPrefix(arg, "/") || listed[arg] != nil {
			names = append(names, arg)
			continue
		}
		before := len(names)
		for _, check := range all {
			if check.suffix != "" && check.Name == arg+check.suffix {
				names = append(names, check.Name)
			}
		}
		if len(names) == before {
			paths = append(paths, arg)
		}
	}
	return paths, names
}

// SuggestName asks whether a check with a name near the path was meant. It returns "" if there is none.
func (c *Config) SuggestName(kind checks.Kind, path string) string {
	others := slices.DeleteFunc(c.Names(kind), func(name string) bool { return name == path })
	if hint := suggest(path, others); strings.HasPrefix(hint, "did you mean") {
		return hint
	}
	return ""
}

// LoginNames lists the tables that --login can name. A check without a name of its own is seldom one.
func (c *Config) LoginNames() (names []string) {
	index := newIndex(c.Checks)
	for _, check := range c.Checks {
		if login, _ := findLogin(index, check.Group); login != nil {
			names = append(names, check.Group)
		}
	}
	return names
}

// UsedLogins lists the tables that sign checks in, by a session or by a token in a header, without those that only lead to another.
func (c *Config) UsedLogins() (names []string) {
	for _, check := range c.Checks {
		for _, need := range check.Needs {
			if signsIn(need, check) && !check.IsLogin && need.Group != "" && !slices.Contains(names, need.Group) {
				names = append(names, need.Group)
			}
		}
	}
	return names
}

// IsSignedIn reports whether the path has a login or any header, which may be a credential.
func (p PageCandidate) IsSignedIn() bool {
	return p.Check.Login != nil || len(p.Headers)+len(headersOf(p.Check)) > 0
}
