package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/text"
)

// largeGroup is the number of similar lines above which they are treated as a log and only sampled.
const largeGroup = 8

// groupKey is equal for lines with the same first and last words, such as those of one logging statement.
func groupKey(s string) uint64 {
	words := slices.DeleteFunc(strings.Fields(s), func(word string) bool { return strings.ContainsAny(word, "0123456789") })
	if len(words) > 4 {
		return text.Shape(strings.Join(slices.Delete(words, 2, len(words)-2), " "))
	}
	return text.Shape(s)
}

// condense reduces a long message to its first line and its unusual lines.
func condense(texts []string) []string {
	if len(texts) <= largeGroup {
		return texts
	}
	return slices.Concat(texts[:1], sampleGroups(dropShared(texts[1:])))
}

// dropShared drops repeated lines. If many occur exactly twice, two values were printed in full, so it
// keeps only the lines that occur once.
func dropShared(texts []string) []string {
	times, pairs := map[string]int{}, 0
	for _, s := range texts {
		times[s]++
	}
	for _, n := range times {
		if n == 2 {
			pairs++
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(texts), func(s string) bool {
		repeated := seen[s] && len(s) > shortLine
		seen[s] = true
		return repeated || times[s] > 1 && pairs > largeGroup
	})
}

// sampleGroups replaces each large group of similar lines with its last line and a count.
func sampleGroups(texts []string) []string {
	sizes, seen := map[uint64]int{}, map[uint64]int{}
	for _, s := range texts {
		sizes[groupKey(s)]++
	}
	var kept []string
	for _, s := range texts {
		group := groupKey(s)
		switch seen[group]++; {
		case sizes[group] <= largeGroup:
			kept = append(kept, s)
		case seen[group] == sizes[group]:
			kept = append(kept, fmt.Sprintf("%s (and %d like it)", s, sizes[group]-1))
		}
	}
	return kept
}
