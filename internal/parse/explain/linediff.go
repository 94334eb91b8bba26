package explain

import (
	"strings"

	"github.com/verify/verify/internal/parse/text"
)

// maxCompared limits the lines of each text that are compared, from the first that differs.
const maxCompared = 1000

// lineDiff returns the shortest diff of two texts, in the form that runners print.
func lineDiff(oldLabel, newLabel string, a, b []string) []text.Line {
	lines := []text.Line{text.NewLine("--- " + strings.ToLower(oldLabel)), text.NewLine("+++ " + strings.ToLower(newLabel))}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		lines, a, b = append(lines, text.NewLine("  "+a[0])), a[1:], b[1:]
	}
	a, b = a[:min(len(a), maxCompared)], b[:min(len(b), maxCompared)]
	shared := sharedLengths(a, b)
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case i < len(a) && j < len(b) && a[i] == b[j]:
			lines, i, j = append(lines, text.NewLine("  "+a[i])), i+1, j+1
		case i < len(a) && (j == len(b) || shared[i+1][j] >= shared[i][j+1]):
			lines, i = append(lines, text.NewLine("- "+a[i])), i+1
		default:
			lines, j = append(lines, text.NewLine("+ "+b[j])), j+1
		}
	}
	return lines
}

// sharedLengths returns, for each i and j, the length of the longest common subsequence of a[i:] and b[j:].
func sharedLengths(a, b []string) [][]uint16 {
	lengths := make([][]uint16, len(a)+1)
	for i := len(a); i >= 0; i-- {
		lengths[i] = make([]uint16, len(b)+1)
		for j := len(b) - 1; j >= 0 && i < len(a); j-- {
			if lengths[i][j] = max(lengths[i+1][j], lengths[i][j+1]); a[i] == b[j] {
				lengths[i][j] = lengths[i+1][j+1] + 1
			}
		}
	}
	return lengths
}
