package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/text"
)

// largeFamily is how many lines of one family make a log, of which a sample is enough.
const largeGroup = 8

// familyOf is equal for lines that start and end alike, as those of one logging statement do.
func groupKey(s string) uint64 {
	words := slices.DeleteFunc(strings.Fields(s), func(word string) bool { return strings.ContainsAny(word, "0123456789") })
	if len(words) > 4 {
		return text.Shape(strings.Join(slices.Delete(words, 2, len(words)-2), " "))
	}
	return text.Shape(s)
}

// condense cuts a long message to the lines that stand out. The first one stays.
func condense(texts []string) []string {
	if len(texts) <= largeGroup {
		return texts
	}
	return slices.Concat(texts[:1], sampleGroups(dropShared(texts[1:])))
}

// unshared drops repeats. Where many lines stand twice, two values were printed
// whole, and only the lines that one of them lacks matter.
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

// sampled moves each large family behind the other lines, as its last member and a count.
func sampleGroups(texts []string) []string {
	sizes, seen := map[uint64]int{}, map[uint64]int{}
	for _, s := range texts {
		sizes[groupKey(s)]++
	}
	var rare, samples []string
	for _, s := range texts {
		group := groupKey(s)
		switch seen[group]++; {
		case sizes[group] <= largeGroup:
			rare = append(rare, s)
		case seen[group] == sizes[group]:
			samples = append(samples, fmt.Sprintf("%s (and %d like it)", s, sizes[group]-1))
		}
	}
	return append(rare, samples...)
}
