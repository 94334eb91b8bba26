package reporters

import (
	"cmp"
	"fmt"
	"time"

	"github.com/verify/verify/checks"
)

// wording holds a kind's title, the unit of its counts, and how its failures become entries.
type wording struct {
	title, noun string
	entries     func(result *checks.Result) []entry
}

var wordings = map[checks.Kind]wording{
	checks.Routes: {"Route", "routes", responseEntries},
	checks.Tests:  {"Test", "checks", testEntries},
	checks.Lint:   {"Lint", "linters", findingEntries},
	checks.DOM:    {"DOM", "pages", responseEntries},
}

const staleWidth = 160

// heading returns a summary's first two lines, for results of one kind.
func heading(results []checks.Result) []string {
	title := wordings[results[0].Kind].title
	return []string{fmt.Sprintf("## %s Verification (%s)", title, timeAndFreshness(results)), countsLine(results)}
}

func timeAndFreshness(results []checks.Result) string {
	oldest, cached, stale := results[0].Started, true, ""
	for _, r := range results {
		if oldest.IsZero() || !r.Started.IsZero() && r.Started.Before(oldest) {
			oldest = r.Started
		}
		cached = cached && r.Cached
		stale = cmp.Or(stale, r.Stale)
	}
	clock := oldest.Local().Format(time.TimeOnly)
	if part := partialNote(results); part != "" {
		clock, cached = clock+", "+part, false
	}
	switch {
	case stale != "":
		return clock + ", STALE: " + clip(sanitize(stale), staleWidth)
	case cached:
		return clock + ", cached"
	default:
		return clock
	}
}

// partialNote says how much of the checks of one kind ran, or is empty if all did.
func partialNote(results []checks.Result) string {
	var files, allFiles, skipped int
	if !checks.IsPartial(results) {
		return ""
	}
	for _, r := range results {
		if r.Partial != nil {
			files, allFiles = files+len(r.Partial.Files), allFiles+r.Partial.Of
		}
		if r.Status == checks.Skip {
			skipped++
		}
	}
	noun := "files"
	if results[0].Kind == checks.Tests {
		noun = "test files"
	}
	switch {
	case allFiles > 0:
		return fmt.Sprintf("PARTIAL: %d of %d %s", files, allFiles, noun)
	case skipped > 0:
		return fmt.Sprintf("PARTIAL: %d of %d %s", len(results)-skipped, len(results), wordings[results[0].Kind].noun)
	default:
		return "PARTIAL: with other arguments"
	}
}

func countsLine(results []checks.Result) string {
	counts, skipped := totals(results), ""
	if counts.Skipped > 0 {
		skipped = fmt.Sprintf(", %d skipped", counts.Skipped)
	}
	return fmt.Sprintf("%d passed, %d failed%s (of %d %s)", counts.Passed, counts.Failed, skipped, counts.Total(), counts.Unit)
}

// totals adds up the test runners' counts if they all use the same unit. Otherwise it counts the checks.
func totals(results []checks.Result) (sum checks.Counts) {
	for _, r := range results {
		if r.Kind != checks.Tests || r.Status == checks.Skip {
			continue
		}
		counts := r.Counts
		sum.Unit = cmp.Or(sum.Unit, counts.Unit)
		if counts.Unit == "" && r.Status == checks.Pass || counts.Unit != "" && counts.Unit != sum.Unit {
			return checkCounts(results)
		}
		if r.Status != checks.Pass {
			counts.Failed = max(counts.Failed, 1) // a failed run must not show "0 failed"
		}
		sum.Passed += counts.Passed
		sum.Failed += counts.Failed
		sum.Skipped += counts.Skipped
	}
	if sum.Unit == "" {
		return checkCounts(results)
	}
	return sum
}

func checkCounts(results []checks.Result) checks.Counts {
	counts := checks.Counts{Unit: wordings[results[0].Kind].noun}
	for _, r := range results {
		switch r.Status {
		case checks.Pass:
			counts.Passed++
		case checks.Skip:
			counts.Skipped++
		default:
			counts.Failed++
		}
	}
	return counts
}
