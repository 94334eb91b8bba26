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
// or rule contains text, ignoring case, or if there are none, those whose message does.
func Failing(results []Result, text string) []Result {
	found := failingBy(results, text, func(r Result, f Failure) []string { return []string{r.Name + ": " + f.Name, f.Place(), f.Rule} })
	if len(found) == 0 && text != "" {
		return failingBy(results, text, func(_ Result, f Failure) []string { return []string{f.Message} })
	}
	return found
}

func failingBy(results []Result, text string, textsOf func(Result, Failure) []string) []Result {
	matches := func(names ...string) bool {
		return strings.Contains(strings.ToLower(strings.Join(names, "\n")), strings.ToLower(text))
	}
	var found []Result
	for _, r := range results {
		if r.Status == Pass || r.Status == Skip {
			continue
		}
		if !matches(r.Name) {
			kept := slices.DeleteFunc(slices.Clone(r.Failures), func(f Failure) bool { return !matches(textsOf(r, f)...) })
			if len(kept) == 0 {
				continue
			}
			if r.Kind != Routes && r.Kind != DOM { // the failures of one route or page explain each other
				r.Failures = kept
			}
		}
		found = append(found, r)
	}
	return found
}
