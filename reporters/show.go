package reporters

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

var showRoom = room{lines: 80, bytes: 12000}

// Show gives, in up to 80 lines, the failures whose name, place or rule holds
// text, in any case. It is empty when there is none.
func Show(results []checks.Result, text string) string {
	matches := matching(results, strings.ToLower(text))
	kinds := len(slices.DeleteFunc(checks.Kinds(), func(kind checks.Kind) bool {
		return len(checks.OfKind(matches, kind)) == 0
	}))
	return eachKind(matches, func(matches []checks.Result) []string {
		head := heading(checks.OfKind(results, matches[0].Kind))
		gaps := kinds - 1
		free := room{lines: (showRoom.lines - gaps) / kinds, bytes: (showRoom.bytes - gaps) / kinds}
		lines, _ := failureLines(matches, free.after(head...), "verify show NAME, or "+listAll)
		return append(head, lines...)
	})
}

func matching(results []checks.Result, text string) []checks.Result {
	holds := func(names ...string) bool {
		return strings.Contains(strings.ToLower(strings.Join(names, "\n")), text)
	}
	var matches []checks.Result
	for _, r := range results {
		if r.Status == checks.Pass || r.Status == checks.Skip {
			continue
		}
		if !holds(r.Name) {
			r.Failures = slices.DeleteFunc(slices.Clone(r.Failures), func(f checks.Failure) bool {
				return !holds(r.Name+": "+f.Name, f.Place(), f.Rule)
			})
			if len(r.Failures) == 0 {
				continue
			}
		}
		matches = append(matches, r)
	}
	return matches
}
