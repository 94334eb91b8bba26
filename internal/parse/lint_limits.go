package parse

import (
	"strings"

	"github.com/verify/verify/checks"
)

// limits reads what a tool says of findings that it did not print.
type limits struct {
	*findings
	// biomeCut is set once Biome has said that it left some out.
	biomeCut bool
	// errors and warnings are those that had been printed when Biome last gave its totals.
	errors, warnings int
}

var (
	biomeTotal = re(`^Found (\d+) (error|warning)s?\.$`)
	javacLimit = re(`^only showing the first (\d+) (error|warning)s, of (\d+) total`)
	// gaveUp is how Go, Clang, GCC, JSHint and mypy stop early.
	gaveUp        = re(`: too many errors$|too many errors emitted|terminated due to -fmax-errors|Too many errors\. \(|\(Skipping most remaining errors`)
	golangciTotal = re(`^\* ([\w-]+): (\d+)$`)
)

// By default golangci-lint prints this many findings of one linter and of one text, and says nothing of the rest.
const golangciPerLinter, golangciPerText = 50, 3

func (s *limits) read(l line, _ bool) bool {
	if !s.lint {
		return false
	}
	if m := biomeTotal.find(l.text); m != nil {
		s.readBiomeTotal(number(m[1]), m[2])
	} else if m := javacLimit.find(l.text); m != nil {
		s.addUnprinted(number(m[3])-number(m[1]), m[2], "-Xmaxerrs and -Xmaxwarns raise the limit")
	} else if m := golangciTotal.find(l.text); m != nil && (number(m[2]) == golangciPerLinter || s.repeatsUpToLimit(m[1])) {
		s.incomplete = true
	} else if holdsAny(l.text, " errors", "-errors") && gaveUp.matches(l.text) {
		s.incomplete = true
		return true
	}
	s.biomeCut = s.biomeCut || strings.HasPrefix(l.text, "Diagnostics not shown: ")
	return false
}

func (s *limits) readBiomeTotal(total int, severity string) {
	errors, warnings := weigh(s.all())
	found, before := errors, &s.errors
	if isMinor(severity) {
		found, before = warnings, &s.warnings
	}
	if s.biomeCut {
		s.addUnprinted(total-(found-*before), severity, "--max-diagnostics=none prints all")
	}
	*before = found
}

func (s *limits) addUnprinted(n int, severity, remedy string) {
	if n > 0 && len(s.unprinted) < maxRuns {
		message := severity + " not printed by the tool; " + remedy
		s.unprinted = append(s.unprinted, checks.Failure{Message: message, Minor: isMinor(severity), More: n - 1})
	}
}

func (s *limits) repeatsUpToLimit(linter string) bool {
	times, most := map[string]int{}, 0
	for _, f := range s.kept {
		if strings.HasSuffix(f.Rule, linter) {
			times[f.Message]++
			most = max(most, times[f.Message])
		}
	}
	return most == golangciPerText
}
