package failures

import (
	"maps"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/lazyre"
)

// Told is what a conversation has been told of one check. The hooks store it as JSON.
type Told struct {
	// Failed holds the results that did not pass, with only what identifies their failures.
	Failed []checks.Result `json:"failed,omitempty"`
	// Open holds the failures that it has not been told are fixed.
	Open Unresolved `json:"open,omitempty"`
	// Messages holds a hash of each failing test's message, and Files identifies the files that gave them.
	Messages map[string]string `json:"messages,omitempty"`
	Files    string            `json:"files,omitempty"`
}

// Untold returns the result's failures that are news. Those that were not there before are marked as new.
// A test that fails with other values after an edit is news too, because those show what the edit did.
func (t Told) Untold(r checks.Result, files string) []checks.Failure {
	if r.Status == checks.Error {
		if slices.ContainsFunc(t.Failed, func(old checks.Result) bool {
			return old.Status == checks.Error && old.Name == r.Name && lineID(atLeastOne(old)[0].Message) == lineID(atLeastOne(r)[0].Message)
		}) {
			return nil
		}
		return atLeastOne(r)
	}
	if r.Status != checks.Fail {
		return nil
	}
	r.Failures = atLeastOne(r)
	if isNew := KnownOf(t.Failed).MarkNew(&r); isNew && r.Kind != checks.Tests && r.Kind != checks.Lint {
		return r.Failures // those of a route or page make one entry
	}
	now := messages(r)
	return slices.DeleteFunc(r.Failures, func(f checks.Failure) bool {
		key := id(r, f)
		return !f.New && (files == t.Files || t.Messages[key] == "" || t.Messages[key] == now[key])
	})
}

// incidental matches what differs in a message although the test fails in the same way: places, times, addresses and ports.
var incidental = lazyre.New(`:\d+|\b\d[\d.]* ?(?:[nµum]?s|seconds?)\b|\b0x[0-9a-f]+\b|\d{5,}|\d{4}-\d\d-\d\d\S*`)

func messages(r checks.Result) map[string]string {
	hashes := map[string]string{}
	for _, f := range r.Failures {
		if key := id(r, f); r.Kind == checks.Tests && f.Name != "" && hashes[key] == "" {
			hashes[key] = digest.Short(incidental().ReplaceAllString(volatile().ReplaceAllString(f.Message, "N"), "N"))
		}
	}
	return hashes
}

// After returns what the conversation knows once it has been told of a run of one check, whole or
// partial, and the labels of the failures that the run shows to be fixed.
func (t Told) After(run Run, files string) (next Told, fixed []string) {
	next = Told{Open: run.Unresolved(t.Open), Messages: map[string]string{}, Files: files}
	shown := map[string]bool{}
	for _, r := range run.Results {
		if r.Status == checks.Fail || r.Status == checks.Error {
			next.Failed = append(next.Failed, identifying(r))
			maps.Copy(next.Messages, messages(r))
			for _, f := range atLeastOne(r) {
				shown[EntryID(r, f)] = true
			}
		}
	}
	for _, r := range t.Failed { // a failure that this run did not get to is still known
		r.Counts, r.Failures = checks.Counts{}, slices.DeleteFunc(slices.Clone(r.Failures), func(f checks.Failure) bool {
			key := EntryID(r, f)
			return shown[key] || next.Open[key].Count == 0 || next.Open[key].Evaded != ""
		})
		for _, f := range r.Failures {
			next.Messages[id(r, f)] = t.Messages[id(r, f)]
		}
		if len(r.Failures) > 0 {
			next.Failed = append(next.Failed, r)
		}
	}
	return next, fixedLabels(t.Open, next.Open, run.Results)
}

// identifying drops from a result all that KnownOf does not read.
func identifying(r checks.Result) checks.Result {
	kept := checks.Result{Name: r.Name, Kind: r.Kind, Status: r.Status, Failures: slices.Clone(atLeastOne(r))}
	if r.Partial == nil {
		kept.Counts = r.Counts
	}
	for i, f := range kept.Failures {
		if !isExcerpt(r, f) {
			kept.Failures[i].Detail = nil
		}
	}
	return kept
}

// fixedLabels names a failure that is no test after its check, if that has none left.
func fixedLabels(before, after Unresolved, results []checks.Result) (labels []string) {
	taken := map[string]bool{}
	for _, e := range after {
		taken[e.Label] = true
	}
	for _, r := range results {
		taken[r.Name] = taken[r.Name] || r.Status != checks.Pass
	}
	for _, e := range before.Filter(func(id string, _ Entry) bool { return after[id].Count == 0 }) {
		if len(after) == 0 && (e.Kind == checks.Lint || e.Kind == checks.Tests && !e.IsTest) {
			e.Label = e.Check
		}
		if !taken[e.Label] {
			labels, taken[e.Label] = append(labels, e.Label), true
		}
	}
	return labels
}
