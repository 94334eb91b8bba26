package transcript

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	// progressMarks matches the marks of ended tests at the start of a line, with those of skipped ones between them.
	progressMarks = pattern.New(`^(?:[sxS*]*[.FE])+(?:[sxS*]+$)?`)
	// wordLikeMark matches common words whose first letter is not a mark.
	wordLikeMark = pattern.New(`^(?:Error|ERROR|Except|Expect|EXPECT|Empty|Enter|End\b|Exit|Exec|Event|Email|Found|Fail|FAIL|False|File|Fetch|First|Final|Finish|From|For\b|Foo)`)
)

// printedBetweenMarks returns what was printed before the nth of the marks that are among letters, counted from 0.
// Output can look like a mark or hide one, so the marks are trusted only if they add up to the runner's counts.
func (t *test) printedBetweenMarks(lines []text.Line, letters string, n int, remedy string) *checks.Quote {
	var all, found []text.Line
	passed, failed, since := 0, 0, 0
	for _, l := range lines {
		marks := leadingMarks(l.Raw)
		for _, mark := range marks {
			if strings.ContainsRune(letters, mark) {
				if n--; n == -1 {
					found = all[since:]
				}
			}
			switch since = len(all); mark {
			case '.':
				passed++
			case 'F', 'E':
				failed++
			}
		}
		all = append(all, rewritten(l, l.Raw[len(marks):]))
	}
	if n >= 0 || passed != t.log.Counts.Passed || failed != len(t.failures) {
		return shared(withoutBareMarks(lines), remedy)
	}
	return own(found)
}

func leadingMarks(s string) string {
	m := progressMarks.Find(s)
	if m == nil {
		return ""
	}
	for i := range len(m[0]) {
		if wordLikeMark.Matches(s[i:min(len(s), i+10)]) {
			return s[:i]
		}
	}
	return m[0]
}

func withoutBareMarks(lines []text.Line) []text.Line {
	return without(lines, func(l text.Line) bool { return leadingMarks(l.Text) == l.Text })
}
