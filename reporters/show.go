package reporters

import (
	"slices"

	"github.com/verify/verify/checks"
)

var showRoom = room{lines: 80, bytes: 12000}

// Show gives, in up to 80 lines, the failures whose name, place or rule holds
// text, in any case. It is empty when there is none.
func Show(results []checks.Result, text string) string {
	matches := checks.Failing(results, text)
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
