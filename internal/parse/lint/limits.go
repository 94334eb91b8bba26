package lint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// limits reads a tool's totals, and its notice that it did not print all its findings.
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
	golangciTotal = pattern.New(`^\* [\w-]+: \d+$`)
)

// Limits are how many findings golangci-lint prints for each linter and each message. 0 means all.
type Limits struct {
	PerLinter, PerText int
}

// DefaultLimits are those that golangci-lint applies without saying so.
func DefaultLimits() Limits {
	return Limits{PerLinter: 50, PerText: 3}
}

const maxUnprinted = 10_000

func (s *limits) Read(l text.Line, _ bool) bool {
	if !s.IsLint {
		return false
	}
	s.readTotal(l)
	s.BuildFailed = s.BuildFailed || text.HasAnyPrefix(l.Text, "error: could not compile `", `{"reason":"build-finished","success":false`)
	if m := biomeTotal.Find(l.Text); m != nil {
		s.readBiomeTotal(text.Number(m[1]), m[2])
	} else if m := javacLimit.Find(l.Text); m != nil {
		s.addUnprinted(text.Number(m[3])-text.Number(m[1]), m[2], "-Xmaxerrs and -Xmaxwarns raise the limit")
	} else if golangciTotal.Matches(l.Text) {
		s.IsGolangci = true
	} else if text.ContainsAny(l.Text, " errors", "-errors") && tooManyErrors.Matches(l.Text) {
		s.stopped = true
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

// IsIncomplete reports whether the tool may have left out findings without counting them. set is nil if the command does not show golangci-lint.
func (all *Findings) IsIncomplete(set *Limits) bool {
	if all.stopped || set == nil && !all.IsGolangci {
		return all.stopped
	}
	limits, byLinter, byText := *cmp.Or(set, new(DefaultLimits())), map[string]int{}, map[string]int{}
	for _, f := range all.Kept {
		byLinter[f.Rule[strings.LastIndexByte(f.Rule, ' ')+1:]]++
		byText[f.Message]++
	}
	reaches := func(counts map[string]int, limit int) bool {
		return len(counts) > 0 && slices.Max(slices.Collect(maps.Values(counts))) == limit
	}
	return reaches(byLinter, limits.PerLinter) || reaches(byText, limits.PerText)
}
