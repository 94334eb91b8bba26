package explain

import (
	"fmt"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// Diagnose explains the output of a failed tool that no reader understood. It tries the failed tests that
// the output names, then a fatal exception, then an excerpt.
func Diagnose(p *place.Project, lines []text.Line) []checks.Failure {
	counts, _ := tally.Guess(lines)
	// If the counts show several failures, a single title names a whole file or task.
	if failures := TitledFailures(p, lines); len(failures) > 1 || len(failures) == 1 && counts.Failed <= 1 {
		return append(failures, otherFileErrors(p, lines, failures)...)
	}
	if f, ok := FatalCrash(p, lines); ok && counts.Failed <= 1 {
		return []checks.Failure{Tidy(p, f)}
	}
	return []checks.Failure{Tidy(p, Excerpt(p, lines))}
}

// otherFileErrors finds errors in project files that no failure mentions, such as a file that did not load.
func otherFileErrors(p *place.Project, lines []text.Line, failures []checks.Failure) []checks.Failure {
	mentioned := fmt.Sprint(failures)
	var found []checks.Failure
	for _, l := range lines {
		s, score := scoreLine(p, text.Shorten(l.Text, MaxText))
		at, _ := place.Find(s)
		if own := p.Own(at); len(own) > 0 && score > ScoreSuspicious && FailureWord.Matches(s) && !strings.Contains(mentioned, own[0].Path) && len(found) < text.MaxSimilar {
			found, mentioned = append(found, Tidy(p, checks.Failure{Path: own[0].Path, Line: own[0].Line, Message: s})), mentioned+own[0].Path
		}
	}
	return found
}
