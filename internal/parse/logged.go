package parse

import (
	"slices"

	"github.com/verify/verify/checks"
)

// serverFault is all that a test sees of an exception in the handler that it called.
var serverFault = re(`(?i:received|got|actual|status(?: ?code)?|assert|but was)\W{1,5}500\b|\b500 (?:!==?|to )|<500[:>]|Internal Server Error|": EOF$|socket hang up`)

// addLogged tells a test that met a server's fault what exceptions the project's code logged.
func (l *lane) addLogged(failures []checks.Failure) {
	i := slices.IndexFunc(failures, func(f checks.Failure) bool {
		return serverFault.matches(f.Message) || slices.ContainsFunc(f.Detail, serverFault.matches)
	})
	if i < 0 {
		return
	}
	var logged []string
	for _, c := range slices.Concat(l.crashes(l.rest.lines()), l.crashes(l.logged.lines())) {
		told := func(f checks.Failure) bool { return f.Place() == c.Place() }
		text := shorten("logged in this run: "+c.Place()+": "+unadorned(c.Failure).Message, maxText)
		if c.Line > 0 && !slices.Contains(logged, text) && !slices.ContainsFunc(failures, told) {
			logged = append(logged, text)
		}
	}
	failures[i].Detail = slices.Concat(failures[i].Detail, logged[:min(len(logged), keptAlike)])
}
