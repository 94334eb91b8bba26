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

// ValidateShown checks the size and grammar of what `verify show TEXT` prints for results that have a log.
func ValidateShown(shown string) error {
	lines := strings.Split(strings.TrimSuffix(shown, "\n"), "\n")
	switch {
	case len(lines) > 80 || len(shown) > 12000:
		return fmt.Errorf("%d lines and %d bytes", len(lines), len(shown))
	case !utf8.ValidString(shown) || strings.ContainsFunc(shown, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }):
		return fmt.Errorf("an invisible character in %q", shown)
	case !strings.HasPrefix(lines[len(lines)-1], "... log: "):
		return fmt.Errorf("the last line is %q", lines[len(lines)-1])
	}
	for _, line := range lines {
		if line != "" && !summaryLine.MatchString(line) && !summaryHeading.MatchString(line) && !summaryCounts.MatchString(line) {
			return fmt.Errorf("a line without a tag: %q", line)
		}
	}
	return nil
}
