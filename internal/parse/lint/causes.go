package lint

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

var (
	findingsTotal = pattern.New(`\b\d+ (?:problems?|errors?|warnings?|issues?|offenses?)\b|Some (?:errors|warnings) were emitted|^"`)
	warningLimit  = pattern.New(`too many warnings|[Mm]ax(?:imum)? (?:number of )?warnings|warnings being treated as errors`)
)

// IsWarningLimit reports whether a failure only says why warnings failed the run.
func IsWarningLimit(f checks.Failure) bool {
	return f.Path == "" && warningLimit.Matches(f.Message)
}

// OtherCauses searches the lines outside the findings for a crash, or for the reason why warnings failed the run.
func OtherCauses(p *place.Project, rest []text.Line, found []checks.Failure) []checks.Failure {
	if f, ok := explain.FatalCrash(p, rest); ok {
		return []checks.Failure{explain.Tidy(p, f)}
	}
	if errors, _ := tally.BySeverity(found); errors > 0 {
		return nil
	}
	var reasons []checks.Failure
	for _, c := range explain.Candidates(p, rest) {
		isQuoted := func(f checks.Failure) bool { return strings.Contains(c.Text, f.Message) }
		isReason := c.Score == explain.ScoreError || warningLimit.Matches(c.Text) || c.Score >= explain.ScoreSuspicious && strings.Contains(c.Text, "ld: ")
		if isReason && !findingsTotal.Matches(c.Text) && !slices.ContainsFunc(found, isQuoted) {
			reasons = append(reasons, checks.Failure{Message: c.Text})
		}
	}
	return reasons[max(0, len(reasons)-maxDetail):]
}
