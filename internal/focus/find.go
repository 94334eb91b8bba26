package focus

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/programs"
)

// findRunner returns the only call of a known runner in a script. It returns nil if the script does anything
// that a run of a few tests could neither repeat nor leave out.
func (p place) findRunner(script string) (found *call) {
	var before []step
	steps, skips := parseSteps(script), false
	for _, s := range steps {
		c := p.callIn(s)
		switch {
		case c != nil && found == nil:
			found = c
		case c == nil && p.isDispensable(s, found != nil):
			skips = true
		case found != nil, p.anyCommand(s, mayRunTests), strings.Contains(s.text, "<<"), strings.Contains(s.text, command.FilesPlaceholder):
			return nil
		default:
			next, known := p.after(s)
			standalone, usable := p.standalone(s)
			if !known || !usable {
				return nil
			}
			p, before = next, append(before, standalone)
		}
	}
	if found == nil {
		return nil
	}
	if found.appendable != "" && p.manager == "" {
		found.appendable = joinSteps(before) + found.appendable
	} else if skips {
		found.appendable = ""
	}
	found.before = append(before, found.before...)
	return found
}

// findPlaceholder returns the call that takes the placeholder of a `focus`. Its runner may be unknown.
func (p place) findPlaceholder(script string) *call {
	for _, s := range parseSteps(script) {
		if !slices.ContainsFunc(s.words, word.isPlaceholder) {
			p, _ = p.after(s)
		} else if c := p.callIn(s); c != nil {
			return c
		} else if named, ok := p.packageScript(s.words); ok && named.depth < maxDepth {
			return named.findPlaceholder(named.text())
		} else {
			break
		}
	}
	return &call{place: p}
}

// callIn returns the call of a known runner that a step makes, itself or through a package's script.
func (p place) callIn(s step) *call {
	if len(s.words) == 0 {
		return nil
	}
	launch, rest, changed := p.splitLaunchers(s.words)
	if len(rest) == 0 {
		return nil
	}
	p = p.with(texts(slices.Concat(s.assignments, filter(launch, func(w word) bool { return assignment().MatchString(w.text) }))))
	var c *call
	if named, ok := p.packageScript(rest); ok {
		c = named.findRunner(s.assignments, launch)
	} else if c = p.newCall(rest); c != nil {
		c.assignments, c.launch = s.assignments, p.withLauncher(slices.Concat(launch, c.launch))
		c.appendable = s.text
	}
	if c != nil && (changed || c.rewritten || c.endsFlags || s.piped || s.redirected) {
		c.appendable = ""
	}
	return c
}

var (
	assignment = lazyre.New(`^\w+=`)
	checkName  = lazyre.New(`^(?:\S+[:-]|\S+ \S+ run )?(?:lint|types?|typecheck|check|format|size)\b`)
	// testCommand matches what may be a second suite.
	testCommand = lazyre.New(`(?:^|[\s/])(?:(?:npm|pnpm|yarn|bun|go|cargo|make|rake|deno)(?: run)? (?:test|spec|e2e)\b|` +
		`(?:ava|tape?|jest|vitest|mocha|jasmine|karma|uvu|pytest|unittest|rspec|cucumber|playwright test|cypress run)(?:\s|$))`)
	// reportsOnly matches commands that judge the sources or the coverage, and make nothing that a test needs.
	reportsOnly = lazyre.New(`^(?:(?:es|ox|style|markdown|ts|py|pub)lint|standard|xo|biome|prettier|jshint|tsd|attw|knip|svelte-check|` +
		`ruff|flake8|mypy|pyright|black|isort|rubocop|standardrb|golangci-lint|staticcheck|gofmt|go vet|go tool cover|cargo (?:clippy|fmt|check)|` +
		`(?:vue-)?tsc .*--noEmit|(?:nyc|c8|coverage) (?:report|check-coverage|xml|html|json|lcov|combine|erase)|codecov|coveralls)(?: |$)`)
)

// anyCommand reports whether a step matches, or else any command of the package's script that it calls.
func (p place) anyCommand(s step, matches func(step) bool) bool {
	if named, ok := p.packageScript(s.innermost()); ok && named.depth < maxDepth {
		return slices.ContainsFunc(parseSteps(named.withHooks()), func(s step) bool { return named.anyCommand(s, matches) })
	}
	return matches(s)
}

func mayRunTests(s step) bool {
	return testCommand().MatchString(s.text)
}

// isDispensable reports whether a run of a few tests can leave the step out. After the tests, a script's name is enough.
func (p place) isDispensable(s step, afterTests bool) bool {
	if named, ok := p.packageScript(s.innermost()); ok && afterTests && checkName().MatchString(named.name+" "+named.text()) {
		return !p.anyCommand(s, mayRunTests)
	}
	return !p.anyCommand(s, func(s step) bool {
		words := s.innermost()
		if len(words) > 2 && isPython(words[0].text) && words[1].text == "-m" {
			words = words[2:]
		}
		return len(words) == 0 || (words[0].text != "echo" || s.piped || s.redirected) &&
			!reportsOnly().MatchString(programs.Name(words[0].text)+" "+strings.Join(texts(words[1:]), " "))
	})
}
