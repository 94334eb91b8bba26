package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

// A finding's numbers are often lines, lengths or times, which move while the fault stays.
var number = lazyre.New(`\b\d[\w.]*`)

// minitest numbers its specs, so one more above gives each another name.
var ordinal = lazyre.New(`#test_\d{4}_`)

// FailureID is the same for a failure from run to run, although lines move and
// values change. Several failures may share one.
func FailureID(r checks.Result, f checks.Failure) string {
	id := string(r.Kind) + " " + r.Name
	switch {
	case r.Kind == checks.Routes || r.Kind == checks.DOM:
		return id
	case f.Name != "":
		return id + ": " + ordinal().ReplaceAllString(f.Name, "#test_")
	case f.Rule != "" || r.Kind == checks.Lint:
		return fmt.Sprintf("%s: %s %s %s", id, f.Path, f.Rule, number().ReplaceAllString(f.Message, "N"))
	default:
		return id + ": " + f.Path
	}
}

// Known counts the failures of one run, so that a later run's can be told from them.
type Known map[string]int

// KnownOf takes stock of the results' failures.
func KnownOf(results []checks.Result) Known {
	known := Known{}
	for _, r := range results {
		for _, f := range failuresOf(r) {
			id, likeness := keysOf(r, f)
			known[id]++
			known[likeness]++
			if f.More > 0 {
				known[groupKey(f)]++
			}
		}
	}
	return known
}

// MarkNew marks the failures that are not known, and no other. Where more share
// an id than before, the new ones are those least like the old.
func (k Known) MarkNew(r *checks.Result) (found bool) {
	r.Failures = slices.Clone(r.Failures)
	for i := range r.Failures {
		r.Failures[i].New = false
	}
	failures, now := failuresOf(*r), KnownOf([]checks.Result{*r})
	for i, f := range slices.Backward(failures) {
		id, likeness := keysOf(*r, f)
		if now[id] > k[id] && now[likeness] > k[likeness] && k[groupKey(f)] == 0 {
			now[id]--
			now[likeness]--
			failures[i].New, found = true, true
		}
	}
	return found
}

// keysOf gives a failure's id, and what tells it from the others of that id.
func keysOf(r checks.Result, f checks.Failure) (id, likeness string) {
	if id = key(FailureID(r, f)); r.Kind == checks.Tests {
		return id, key(id, f.Path)
	}
	return id, key(id, f.Path, f.Message)
}

// groupKey stands for a cause with more failures than were kept by name.
func groupKey(f checks.Failure) string {
	return key("group", f.Cause, f.Rule)
}

// key is short, since the hooks store these.
func key(parts ...string) string {
	return digest([]byte(strings.Join(parts, "\x00")))[:16]
}

// failuresOf gives a failed result at least one failure, and any other none.
func failuresOf(r checks.Result) []checks.Failure {
	switch {
	case r.Status != checks.Fail:
		return nil
	case len(r.Failures) == 0:
		return []checks.Failure{{}}
	default:
		return r.Failures
	}
}

// markNew marks the failures that the previous run did not have. A run that
// came to no verdict is nothing to compare with.
func markNew(results, previous []checks.Result) {
	if len(previous) == 0 || slices.ContainsFunc(previous, func(r checks.Result) bool { return r.Status == checks.Error || r.NotRun }) {
		return
	}
	known := KnownOf(previous)
	for i := range results {
		known.MarkNew(&results[i])
	}
}
