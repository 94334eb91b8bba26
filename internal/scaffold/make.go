package scaffold

import (
	"slices"

	"github.com/verify/verify/internal/lazyre"
)

var makeTarget = lazyre.New(`(?m)^(test|check|lint)[ \t]*:(?:[^=]|$)`)

// inspectMake offers the Makefile's targets for the kinds that no stack has filled.
func inspectMake(f *folder, found []project) project {
	p := project{label: "Make"}
	targets := map[string]bool{}
	for _, m := range makeTarget().FindAllStringSubmatch(f.texts("{GNUm,M,m}akefile"), -1) {
		targets[m[1]] = true
	}
	if !slices.ContainsFunc(found, func(p project) bool { return len(p.tests) > 0 }) {
		if targets["test"] {
			p.addTests("make-test", "make test", true)
		} else if targets["check"] {
			p.addTests("make-check", "make check", true)
		}
	}
	if targets["lint"] && !slices.ContainsFunc(found, func(p project) bool { return len(p.lint) > 0 }) {
		p.addLint("make-lint", "make lint")
	}
	return p
}
