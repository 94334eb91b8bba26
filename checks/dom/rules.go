package dom

import "github.com/verify/verify/internal/browser/events"

const (
	ruleBlank     = "blank"
	ruleErrorPage = "error-page"
)

// rules are the checks that every page gets, unless allow names them.
var rules = []rule{
	{name: events.Console},
	{name: events.Exceptions},
	{name: events.Requests},
	{name: ruleBlank, hasScript: true, explainsMisses: true},
	{name: ruleErrorPage},
	{name: "overflow", hasScript: true},
}

type rule struct {
	name      string
	hasScript bool // it is checked by internal/browser/tab/js/rules/NAME.js
	// explainsMisses puts the script's finding before the failed assertions, and exempts it from ignore.
	explainsMisses bool
}

func ruleNames(onlyScripts bool) (names []string) {
	for _, r := range rules {
		if r.hasScript || !onlyScripts {
			names = append(names, r.name)
		}
	}
	return names
}
