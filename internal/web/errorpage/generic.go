package errorpage

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/text"
)

var (
	// The titles of the pages that frameworks and web servers send in production.
	genericTitle = lazyre.New(`^(?:` +
		`(?:We.re sorry, but something went wrong|The page you were looking for doesn.t exist|The change you wanted was rejected|The server cannot process the request|Your browser is not supported).* \([45]\d\d.*\)` + // Rails
		`|An Error Occurred: .+` + // Symfony
		`|[45]\d\d: This page could(?: not be found|n.t load)\.?` + // Next.js 16.5
		`|HTTP Status [45]\d\d . .+` + // Tomcat
		`|WordPress › Error|Database Error|Error response` +
		`)$`)
	statusDigits = lazyre.New(`(?i)\b(?:http |error:? )?[45]\d\d\b`)
)

// maxGenericText exceeds the visible text of any generic error page.
const maxGenericText = 600

// readGeneric recognises a default error page, such as Rails's 500.html, which only says that the request failed.
func (p *page) readGeneric() (Finding, bool) {
	if p.media != HTML {
		return Finding{}, false
	}
	if p.has("Whitelabel Error Page</h1>") && p.find("body > h1 + p + #created").Length() > 0 {
		return p.readWhitelabel(), true
	}
	if !mayBeGenericTitle(p.title) {
		return Finding{}, false
	}
	isKnownTitle := genericTitle().MatchString(p.title)
	if !isKnownTitle && (!isGenericPhrase(p.title) || p.find("a[href], article, form, script[src]").Length() > 0) {
		return Finding{}, false
	}
	if len(oneLine(p.firstText("body"))) > maxGenericText || p.find("nav").Length() > 0 {
		return Finding{}, false
	}
	if reason := oneLine(p.firstText("body > h1 + p")); !isKnownTitle && reason != "" && !isBoilerplate(reason) {
		return Finding{Failure: checks.Failure{Message: p.title + ": " + reason}}, true
	}
	if !isKnownTitle && !isBoilerplate(oneLine(p.firstText("h1 + p"))) {
		// An app's own page may have a stock title.
		if found := p.readGist(); !isGenericPhrase(found.Message) && p.find("center, address").Length() == 0 {
			return found, true
		}
	}
	return GenericFinding(p.title), true
}

// mayBeGenericTitle is a prefilter that avoids compiling the patterns.
func mayBeGenericTitle(title string) bool {
	return strings.ContainsAny(title, "45") || text.ContainsAny(title, "Error", "Not Found", "Bad ", "Forbidden", "Unavailable")
}

// isGenericPhrase reports whether a text says no more than a status code does.
func isGenericPhrase(text string) bool {
	text = strings.ToLower(strings.Trim(statusDigits().ReplaceAllString(oneLine(text), ""), " :-.()!"))
	for status := http.StatusBadRequest; status <= http.StatusNetworkAuthenticationRequired; status++ {
		if text == strings.ToLower(http.StatusText(status)) && text != "" {
			return true
		}
	}
	return slices.Contains([]string{"server error", "internal error", "error", "something went wrong", "page not found"}, text)
}

func isBoilerplate(text string) bool {
	return strings.HasPrefix(text, "The server encountered an internal error") ||
		strings.HasPrefix(text, "The requested ") && strings.Contains(text, " was not found on th")
}

// readWhitelabel reads Spring Boot's error page. With DevTools, it includes a message and a stack trace.
func (p *page) readWhitelabel() Finding {
	parts := p.find("#created ~ div")
	if found, ok := p.readTrace(textOf(parts.Slice(min(2, parts.Length()), parts.Length()))); ok {
		return found
	}
	message := textOf(parts.Eq(1))
	if message == "No message available" {
		message = ""
	}
	return Finding{Failure: checks.Failure{Message: cmp.Or(message, textOf(parts.First()))}, Generic: message == ""}
}
