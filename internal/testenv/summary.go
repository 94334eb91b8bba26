package testenv

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	summaryHeading = regexp.MustCompile(`^## (Route|Test|Lint|DOM) Verification \(\d\d:\d\d:\d\d(, cached|, STALE: .*)?\)$`)
	summaryCounts  = regexp.MustCompile(`^\d+ passed, (\d+) failed(, \d+ skipped)? \(of \d+ [a-z]+\)$`)
	summaryLine    = regexp.MustCompile(`^(FAIL |ERR  |WARN |SKIP |OK   |  \| |\.\.\. )`)
	failureLine    = regexp.MustCompile(`(?m)^(FAIL|ERR) `)
)

// ValidateSummary returns an error if one kind's summary breaks the size limits or the format, or
// contradicts the verdict.
func ValidateSummary(summary string, passed bool) error {
	lines := strings.Split(strings.TrimSuffix(summary, "\n"), "\n")
	switch {
	case len(lines) < 2 || len(lines) > 19 || len(summary) > 2400:
		return fmt.Errorf("%d lines and %d bytes", len(lines), len(summary))
	case !utf8.ValidString(summary) || strings.ContainsFunc(summary, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }):
		return fmt.Errorf("an invisible character in %q", summary)
	case !summaryHeading.MatchString(lines[0]) || !summaryCounts.MatchString(lines[1]):
		return fmt.Errorf("a bad heading: %q", lines[:2])
	case passed != (summaryCounts.FindStringSubmatch(lines[1])[1] == "0") || passed == failureLine.MatchString(summary):
		return fmt.Errorf("the text disagrees with the verdict, passed = %v", passed)
	case passed && strings.Contains(summary, "\n  | "):
		return fmt.Errorf("a pass is quoted in %q", summary)
	}
	for _, line := range lines[2:] {
		if !summaryLine.MatchString(line) {
			return fmt.Errorf("a line without a tag: %q", line)
		}
	}
	return nil
}
