package explain

import (
	"strings"

	"github.com/verify/verify/internal/parse/text"
)

// trialSections reads Twisted's trial, which prints a failure between two rulers, with the test's name last.
func trialSections(lines []text.Line) []Section {
	var all []Section
	start := 0
	for i, l := range lines {
		switch {
		case i > 0 && (l.Raw == "[FAIL]" || l.Raw == "[ERROR]") && strings.HasPrefix(lines[i-1].Raw, "====="):
			start = i + 1
		case start > 0 && len(l.Raw) == 79 && RulerLine.Matches(l.Raw):
			if i > start {
				all = append(all, Section{lines[i-1].Text, lines[start : i-1]})
			}
			start = 0
		}
	}
	return all
}
