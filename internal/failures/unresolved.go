package failures

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
)

// Entry is a failure that has not been seen fixed. The loop stores it as JSON.
type Entry struct {
	Label string      `json:"label"`
	Kind  checks.Kind `json:"kind"`
	Check string      `json:"check"`
	// Count is above one for failures that share an id.
	Count int `json:"count"`
	// Group is shared by the failures of one cause.
	Group string `json:"group,omitempty"`
	// HasUnnamed is set if Count includes failures of the group whose names were not kept.
	HasUnnamed bool `json:"unnamed,omitempty"`
	// ErrorCause is set on an ERR.
	ErrorCause string `json:"cause,omitempty"`
	// Lines hold an excerpt's text, without its numbers.
	Lines []string `json:"lines,omitempty"`
	// IsTest is set on the failure of one test, as opposed to that of a file or a suite.
	IsTest bool `json:"of_test,omitempty"`
	// occurrence is the first of the failures, and Namesakes are those of other tests with its name.
	occurrence
	Namesakes []occurrence `json:"namesakes,omitempty"`
	// Path is the file of a finding or a compile error.
	Path string `json:"path,omitempty"`
	// Blocking is that of the finding.
	Blocking bool `json:"blocking,omitempty"`
	// Part is the partial run that showed a failure outside any test.
	Part *checks.Part `json:"part,omitempty"`
	// Unseen is set if the last run did not show the failure.
	Unseen bool `json:"unseen,omitempty"`
	// Evaded says how the failure went away without a fix.
	Evaded string `json:"evaded,omitempty"`
}

// occurrence is a failure in one file or package. Its counts are those of the last whole run that showed it.
type occurrence struct {
	Scope string `json:"scope,omitempty"`
	// Times is its share of the entry's Count.
	Times  int           `json:"times,omitempty"`
	Suite  checks.Counts `json:"suite,omitzero"`
	Source testSource    `json:"source,omitzero"`
	// These count the tests that ran: those with its name in its scope, those in any scope, and its siblings. They are
	// set only if the runner listed all tests, and this one under the name of its failure. The last two need a complete run.
	Ran         int `json:"ran,omitempty"`
	RanAnywhere int `json:"ran_anywhere,omitempty"`
	RanSiblings int `json:"ran_siblings,omitempty"`
}

func (e Entry) occurrences() []occurrence {
	if e.Count == 0 {
		return nil
	}
	e.Times = cmp.Or(e.Times, e.Count) // earlier versions stored none
	return append([]occurrence{e.occurrence}, e.Namesakes...)
}

func (e Entry) with(all []occurrence) Entry {
	e.occurrence, e.Namesakes, e.Count = all[0], all[1:], 0
	for _, o := range all {
		e.Count += o.Times
	}
	return e
}

// Unresolved holds entries by an id that stays the same from run to run.
type Unresolved map[string]Entry

// DecodeUnresolved returns no entries if the JSON is missing or damaged.
func DecodeUnresolved(data []byte) (u Unresolved) {
	if json.Unmarshal(data, &u) != nil {
		return nil
	}
	return u
}

// Total is the number of failures.
func (u Unresolved) Total() (n int) {
	for _, e := range u {
		n += e.Count
	}
	return n
}

// Filter returns the entries that keep accepts, sorted by id.
func (u Unresolved) Filter(keep func(id string, e Entry) bool) []Entry {
	var kept []Entry
	for _, id := range slices.Sorted(maps.Keys(u)) {
		if keep(id, u[id]) {
			kept = append(kept, u[id])
		}
	}
	return kept
}

// NotIn returns the labels of the failures that occur more often in u than in other.
// If other has a group with unnamed failures, that group must have grown too.
func (u Unresolved) NotIn(other Unresolved) []string {
	growth, hasUnnamed := map[string]int{}, map[string]bool{}
	for _, e := range u {
		growth[e.Group] += e.Count
	}
	for _, e := range other {
		growth[e.Group] -= e.Count
		hasUnnamed[e.Group] = hasUnnamed[e.Group] || e.HasUnnamed
	}
	var labels []string
	for _, e := range u.Filter(func(id string, e Entry) bool {
		return e.Count > other[id].Count && (!hasUnnamed[e.Group] || growth[e.Group] > 0)
	}) {
		labels = append(labels, e.Label)
	}
	return slices.Compact(labels) // the findings of one rule in one file share a label
}

// PartlyFixed returns the labels of the excerpts that are still in now, but have lost a line.
func (u Unresolved) PartlyFixed(now Unresolved) []string {
	var labels []string
	for _, e := range u.Filter(func(id string, e Entry) bool { return e.Count <= now[id].Count && lostLine(e.Lines, now[id].Lines) }) {
		labels = append(labels, "a part of "+e.Label)
	}
	return labels
}

func lostLine(before, after []string) bool {
	left := map[string]int{}
	for _, line := range after {
		left[line]++
	}
	return slices.ContainsFunc(before, func(line string) bool {
		left[line]--
		return left[line] < 0
	})
}

// MovedOn reports whether a run that stops early now fails at another test or finding. That hides whether
// the earlier one is fixed.
func (u Unresolved) MovedOn(now Unresolved) bool {
	hidden := map[config.Key]bool{}
	for id, e := range now {
		if e.Unseen && e.Evaded == "" && !u[id].Unseen {
			hidden[config.NewKey(e.Kind, e.Check)] = true
		}
	}
	return len(now.Filter(func(id string, e Entry) bool {
		return u[id].Count == 0 && hidden[config.NewKey(e.Kind, e.Check)] && (e.IsTest || e.Kind == checks.Lint && e.Path != "")
	})) > 0
}
