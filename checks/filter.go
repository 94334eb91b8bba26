package checks

import (
	"slices"
	"strings"
)

// OfKind returns the results of one kind, in order. It may return the given slice rather than a copy.
func OfKind(results []Result, kind Kind) []Result {
	if !slices.ContainsFunc(results, func(r Result) bool { return r.Kind != kind }) {
		return results
	}
	var found []Result
	for _, r := range results {
		if r.Kind == kind {
			found = append(found, r)
		}
	}
	return found
}

// IsPartial reports whether only a part of one of the checks ran.
func IsPartial(results []Result) bool {
	return slices.ContainsFunc(results, func(r Result) bool { return r.Partial != nil })
}

// Failing returns the results that did not pass. It keeps only the failures whose check, name, place
// or rule contains text, ignoring case.
func Failing(results []Result, text string) []Result {
	matches := func(names ...string) bool {
		return strings.Contains(strings.ToLower(strings.Join(names, "\n")), strings.ToLower(text))
	}
	var found []Result
	for _, r := range results {
		if r.Status == Pass || r.Status == Skip {
			continue
		}
		if !matches(r.Name) {
			r.Failures = slices.DeleteFunc(slices.Clone(r.Failures), func(f Failure) bool {
				return !matches(r.Name+": "+f.Name, f.Place(), f.Rule)
			})
			if len(r.Failures) == 0 {
				continue
			}
		}
		found = append(found, r)
	}
	return found
}
