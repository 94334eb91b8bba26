package parse

import (
	"fmt"
	"slices"
	"strings"
)

// largeFamily is how many lines of one family make a log, of which a sample is enough.
const largeFamily = 8

// familyOf is equal for lines that start and end alike, as those of one logging statement do.
func familyOf(text string) uint64 {
	words := slices.DeleteFunc(strings.Fields(text), func(word string) bool { return strings.ContainsAny(word, "0123456789") })
	if len(words) > 4 {
		return shapeOf(strings.Join(slices.Delete(words, 2, len(words)-2), " "))
	}
	return shapeOf(text)
}

// condense cuts a long message to the lines that stand out. The first one stays.
func condense(texts []string) []string {
	if len(texts) <= largeFamily {
		return texts
	}
	return slices.Concat(texts[:1], sampled(unshared(texts[1:])))
}

// unshared drops repeats. Where many lines stand twice, two values were printed
// whole, and only the lines that one of them lacks matter.
func unshared(texts []string) []string {
	times, pairs := map[string]int{}, 0
	for _, text := range texts {
		times[text]++
	}
	for _, n := range times {
		if n == 2 {
			pairs++
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		repeated := seen[text] && len(text) > shortLine
		seen[text] = true
		return repeated || times[text] > 1 && pairs > largeFamily
	})
}

// sampled moves each large family behind the other lines, as its last member and a count.
func sampled(texts []string) []string {
	sizes, members := map[uint64]int{}, map[uint64]int{}
	for _, text := range texts {
		sizes[familyOf(text)]++
	}
	var rare, samples []string
	for _, text := range texts {
		family := familyOf(text)
		switch members[family]++; {
		case sizes[family] <= largeFamily:
			rare = append(rare, text)
		case members[family] == sizes[family]:
			samples = append(samples, fmt.Sprintf("%s (and %d like it)", text, sizes[family]-1))
		}
	}
	return append(rare, samples...)
}
