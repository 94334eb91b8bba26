package lint

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// limits reads a tool's notice that it did not print all its findings.
type limits struct {
	*Findings
	biomeTruncated bool
	// errors and warnings count the findings printed before Biome's previous totals.
	errors, warnings int
}

var (
	biomeTotal = pattern.New(`^Found (\d+) (error|warning)s?\.$`)
	javacLimit = pattern.New(`^only showing the first (\d+) (error|warning)s, of (\d+) total`)
	// tooManyErrors matches the notice that Go, Clang, GCC, JSHint or mypy stopped early.
	tooManyErrors = pattern.New(`: too many errors$|too many errors emitted|terminated due to -fmax-errors|Too many errors\. \(|\(Skipping most remaining errors`)
	golangciTotal = pattern.New(`^\* ([\w-]+): (\d+)$`)
)

// By default golangci-lint 2 prints only this many findings per linter and per message, without saying so.
const golangciPerLinter, golangciPerText = 50, 3

const maxUnprinted = 10_000

func (s *limits) Read(l text.Line, _ bool) bool {
	if !s.IsLint {
		return false
	}
	if m := biomeTotal.Find(l.Text); m != nil {
		s.readBiomeTotal(text.Number(m[1]), m[2])
	} else if m := javacLimit.Find(l.Text); m != nil {
		s.addUnprinted(text.Number(m[3])-text.Number(m[1]), m[2], "-Xmaxerrs and -Xmaxwarns raise the limit")
	} else if m := golangciTotal.Find(l.Text); m != nil && (text.Number(m[2]) == golangciPerLinter || s.reachesTextLimit(m[1])) {
		s.Incomplete = true
	} else if text.ContainsAny(l.Text, " errors", "-errors") && tooManyErrors.Matches(l.Text) {
		s.Incomplete = true
		return true
	}
	s.biomeTruncated = s.biomeTruncated || strings.HasPrefix(l.Text, "Diagnostics not shown: ")
	return false
}

func (s *limits) readBiomeTotal(total int, severity string) {
	errors, warnings := tally.BySeverity(s.All())
	found, before := errors, &s.errors
	if isMinor(severity) {
		found, before = warnings, &s.warnings
	}
	if s.biomeTruncated {
		s.addUnprinted(total-(found-*before), severity, "--max-diagnostics=none prints all")
	}
	*before = found
}

func (s *limits) addUnprinted(n int, severity, remedy string) {
	if n > 0 && len(s.Unprinted) < maxUnprinted {
		message := severity + " not printed by the tool; " + remedy
		s.Unprinted = append(s.Unprinted, checks.Failure{Message: message, Minor: isMinor(severity), More: n - 1})
	}
}

func (s *limits) reachesTextLimit(linter string) bool {
	times, most := map[string]int{}, 0
	for _, f := range s.Kept {
		if strings.HasSuffix(f.Rule, linter) {
			times[f.Message]++
			most = max(most, times[f.Message])
		}
	}
	return most == golangciPerText
}
