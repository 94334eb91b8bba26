package reporters

import (
	"slices"

	"github.com/verify/verify/checks"
)

var showLimit = capacity{lines: 80, bytes: 12000}

// Show formats, in up to 80 lines, the failures whose name, place or rule contains
// text, ignoring case. It returns "" if none does.
func Show(results []checks.Result, text string) string {
	matches := checks.Failing(results, text)
	kinds := len(slices.DeleteFunc(checks.Kinds(), func(kind checks.Kind) bool {
		return len(checks.OfKind(matches, kind)) == 0
	}))
	return formatByKind(matches, func(matches []checks.Result) []string {
		head := heading(checks.OfKind(results, matches[0].Kind))
		gaps := kinds - 1
		free := capacity{lines: (showLimit.lines - gaps) / kinds, bytes: (showLimit.bytes - gaps) / kinds}
		lines, _ := failureLines(matches, free.minus(head...), "verify show NAME, or "+statusCommand, true)
		return append(head, lines...)
	})
}
