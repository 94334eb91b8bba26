package reporters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/similar"
)

// maxWarnings keeps warnings from crowding out failures.
const maxWarnings = 4

// visualLimit is the most that visual faults take of a brief summary or an outline.
var visualLimit = capacity{lines: 6, bytes: 1200}

func warningLines(results []checks.Result) []string {
	return append(plainWarningLines(results), visualLines(results, visualLimit, "verify show")...)
}

// plainWarningLines returns a line for each distinct warning that is no visual fault. It names the check unless all checks have it.
func plainWarningLines(results []checks.Result) []string {
	var order []string
	names := map[string][]string{}
	for _, r := range results {
		for _, warning := range r.Warnings {
			if checks.VisualCause(warning) != "" {
				continue
			}
			if names[warning] == nil {
				order = append(order, warning)
			}
			names[warning] = append(names[warning], r.Name)
		}
	}
	lines := knownLines(results)
	for i, warning := range order {
		if i == maxWarnings-1 && len(order) > maxWarnings {
			return append(lines, fmt.Sprintf("%s%d more warnings: %s", tagWarn, len(order)-i, commandForMore(results, statusCommand)))
		}
		text := sanitize(warning)
		if n := len(names[warning]); n < len(results) && !strings.HasPrefix(warning, checks.FlakyWarning) {
			text = label(names[warning][0], n) + " -- " + text
		}
		lines = append(lines, clip(tagWarn+text, detailWidth))
	}
	return lines
}

// sharedFault is a visual fault, as the first of the pages that have it words it.
type sharedFault struct {
	text  string
	pages []string
}

// visualLines returns a line for each visual fault, however many pages share it. If they do not fit, it merges those
// that differ only in their texts, and then counts the rest in a last line, which it always gives.
func visualLines(results []checks.Result, free capacity, command string) (lines []string) {
	wording := func(warning string) string { return similar.Wording(checks.VisualCause(warning)) }
	for _, key := range []func(string) string{checks.VisualCause, wording} {
		lines = nil
		for _, fault := range sharedFaults(results, key) {
			name := ""
			if len(results) > 1 {
				name = label(fault.pages[0], len(fault.pages)) + " -- "
			}
			lines = append(lines, clip(tagWarn+name+sanitize(fault.text), maxWidth))
		}
		if free.fits(lines...) {
			return lines
		}
	}
	footer := func(n int, more string) string {
		return fmt.Sprintf("%s%d %svisual %s: %s", tagWarn, n, more, singular("faults", n), commandForMore(results, command))
	}
	shown := free.minus(footer(len(lines), "more ")).take(lines)
	switch {
	case len(lines) == 0:
		return nil
	case len(shown) == 0:
		return []string{footer(len(lines), "")}
	default:
		return append(shown, footer(len(lines)-len(shown), "more "))
	}
}

// sharedFaults groups the visual faults by key. The first of each kind comes before the second of any.
func sharedFaults(results []checks.Result, key func(warning string) string) []*sharedFault {
	var faults []*sharedFault
	byKey, ofKind, turn := map[string]*sharedFault{}, map[string]int{}, map[*sharedFault]int{}
	for _, r := range results {
		for _, warning := range r.Warnings {
			k := key(warning)
			if k == "" {
				continue
			}
			if byKey[k] == nil {
				kind, _, _ := strings.Cut(warning, ":")
				byKey[k] = &sharedFault{text: warning}
				faults, turn[byKey[k]] = append(faults, byKey[k]), ofKind[kind]
				ofKind[kind]++
			}
			byKey[k].pages = append(byKey[k].pages, r.Name)
		}
	}
	slices.SortStableFunc(faults, func(a, b *sharedFault) int { return turn[a] - turn[b] })
	return faults
}

// withVisualFaults returns the results with only those warnings that are visual faults and contain text, ignoring
// case. A page whose name contains it keeps them all.
func withVisualFaults(results []checks.Result, text string) []checks.Result {
	results = slices.Clone(results)
	for i, r := range results {
		results[i].Warnings = slices.DeleteFunc(slices.Clone(r.Warnings), func(warning string) bool {
			return checks.VisualCause(warning) == "" || !strings.Contains(strings.ToLower(r.Name+"\n"+warning), strings.ToLower(text))
		})
	}
	return results
}

func knownLines(results []checks.Result) (lines []string) {
	var all checks.Known
	for _, r := range results {
		all.Failures, all.Fixed = all.Failures+r.Known.Failures, all.Fixed+r.Known.Fixed
	}
	for _, warning := range knownWarnings(all) {
		lines = append(lines, tagWarn+warning)
	}
	return lines
}

func knownWarnings(known checks.Known) (warnings []string) {
	if n := known.Failures; n > 0 {
		warnings = append(warnings, fmt.Sprintf("%d known %s (%s)", n, singular("failures", n), checks.BaselineFile))
	}
	if n := known.Fixed; n > 0 {
		warnings = append(warnings, fmt.Sprintf("%d known %s fixed; `verify baseline --prune` updates %s", n, singular("failures", n), checks.BaselineFile))
	}
	return warnings
}
