package config

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/dom"
	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/web"
)

// A path on the command line takes its settings from a model: the configured check that is most like it.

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

// signedInRoute returns the route that shows how to send what the login captures, or nil.
func (b pageBuilder) signedInRoute(login, page, model *Check) (best *Check) {
	if login == nil || !login.Captures() {
		return nil
	}
	// A token goes only where the configuration sends it. A request whose server is still open may follow it there.
	mayMove := b.Kind == checks.Routes && model == nil && b.raw["server"] == nil && !web.IsURL(page.Source.Path)
	var bestCriteria []bool
	for _, check := range b.OfKind(checks.Routes) {
		if !sendsCapture(check, login) {
			continue
		}
		isOnItsServer := check.Server != nil && !web.IsURL(check.Source.Path)
		isThere := isOnItsServer && check.Server == cmp.Or(model, page).Server
		if web.IsURL(page.Source.Path) {
			isThere = isOnServer(check.Server, page.Source.Path) || sharesOrigin(check.Source.Path, page.Source.Path)
		}
		// Another user's login on the same server captures the same name.
		needsLogin := slices.Contains(WithNeeds(check.Needs), login)
		if !isThere && (!mayMove || !isOnItsServer) || !needsLogin && (!isOnItsServer || check.Server != login.Server) {
			continue
		}
		if criteria := []bool{isThere, !expectsRefusal(check), check == model, needsLogin, !check.MayWrite()}; best == nil || isBetter(criteria, bestCriteria) {
			best, bestCriteria = check, criteria
		}
	}
	return best
}

func sharesOrigin(a, b string) bool {
	first, errA := web.Address("", a)
	second, errB := web.Address("", b)
	return errA == nil && errB == nil && web.SameOrigin(first, second)
}

func signsIn(need, check *Check) bool {
	return need == check.Login || sendsCapture(check, need)
}

// sendsCapture reports whether a route has a header with a variable that the login captures.
func sendsCapture(check, login *Check) bool {
	for _, value := range headersOf(check) {
		if slices.ContainsFunc(login.captures(), func(name string) bool { return usesVariable(value, name) }) {
			return true
		}
	}
	return false
}

func usesVariable(text, name string) bool {
	return strings.Contains(text, markOf(name, "", false))
}

// capturedFor lists the names that the check's needs capture.
func capturedFor(check *Check) (names []string) {
	for _, need := range WithNeeds(check.Needs) {
		names = append(names, need.captures()...)
	}
	return names
}

func headersOf(check *Check) map[string]string {
	if settings, isRoute := check.Settings.(*route.Settings); isRoute {
		return settings.Headers
	}
	return nil
}

// inheritNeeds adds the model's needs, except those that sign in as someone other than the page's own login does.
func inheritNeeds(page, model *Check) {
	inherited := slices.DeleteFunc(slices.Clone(model.Needs), func(need *Check) bool {
		return page.Login != nil && signsIn(need, model)
	})
	page.Needs = append(inherited, page.Needs...) // of two captures with one name, the later wins
	page.NeededServers = model.NeededServers
	page.Login = cmp.Or(page.Login, model.Login)
}

// minPageTimeout is the least time that a page gets when it takes its time-out from a route.
const minPageTimeout = 15 * time.Second

func (b pageBuilder) inheritSettings(page, model *Check) {
	isSameRequest := b.KeepsAssertions && b.raw["login"] == nil && model.Source.Path == page.Source.Path && model.method() == http.MethodGet
	asPage, isPage := model.Settings.(*dom.Settings)
	asRoute, isRoute := model.Settings.(*route.Settings)
	switch own := page.Settings.(type) {
	case *route.Settings:
		if isRoute && isSameRequest {
			*own, page.Unable = *asRoute, cmp.Or(page.Unable, model.Unable)
		} else if isRoute {
			own.Timeout, own.Allow = asRoute.Timeout, asRoute.Allow
		}
	case *dom.Settings:
		switch {
		case isPage && isSameRequest && len(asPage.Steps) == 0:
			*own = *asPage
		case isPage:
			inheritPage(own, asPage)
		case own.Timeout == 0 && asRoute.Timeout > 0:
			own.Timeout = max(asRoute.Timeout, minPageTimeout)
		}
	}
}

func inheritPage(own, model *dom.Settings) {
	if own.Viewports == nil {
		own.Viewports = model.Viewports
	}
	own.Timeout, own.Allow, own.Ignore, own.Visual = cmp.Or(own.Timeout, model.Timeout), model.Allow, model.Ignore, model.Visual
	if len(own.Steps)+len(model.Steps) == 0 { // with steps, the status is that of the last page
		own.Status = model.Status
	}
}

// requestHeaders describe one request, not who sends it, so another path does not get them.
var requestHeaders = []string{"Accept", "Content-Type", "Range", "If-Match", "If-None-Match", "If-Modified-Since", "Idempotency-Key"}

// inheritHeaders returns the model's headers and then the signed-in route's, without those whose values the page's needs do not capture.
func inheritHeaders(page, model, signedIn *Check) map[string]string {
	headers, captured := map[string]string{}, capturedFor(page)
	for _, from := range []*Check{model, signedIn} {
		if from == nil {
			continue
		}
		for name, value := range headersOf(from) {
			name = http.CanonicalHeaderKey(name)
			lacksValue := slices.ContainsFunc(capturedFor(from), func(variable string) bool {
				return usesVariable(value, variable) && !slices.Contains(captured, variable)
			})
			if !lacksValue && (from == model || !slices.Contains(requestHeaders, name)) {
				headers[name], page.Unable = value, cmp.Or(page.Unable, from.Unable)
			}
		}
	}
	return headers
}
