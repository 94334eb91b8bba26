package checks

import (
	"slices"
	"strings"
)

// OfKind returns the results of one kind, in their order. It may return results itself.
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

// Failing returns the results that did not pass, with only those failures whose
// check, name, place or rule holds text, in any case.
func Failing(results []Result, text string) []Result {
	holds := func(names ...string) bool {
		return strings.Contains(strings.ToLower(strings.Join(names, "\n")), strings.ToLower(text))
	}
	var found []Result
	for _, r := range results {
		if r.Status == Pass || r.Status == Skip {
			continue
		}
		if !holds(r.Name) {
			r.Failures = slices.DeleteFunc(slices.Clone(r.Failures), func(f Failure) bool {
				return !holds(r.Name+": "+f.Name, f.Place(), f.Rule)
			})
			if len(r.Failures) == 0 {
				continue
			}
		}
		found = append(found, r)
	}
	return found
}
