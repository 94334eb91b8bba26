package failures

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/lazyre"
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
	// set only if the runner listed all tests, and this one under the name of its failure.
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

// Run is one run of some or all checks, with the files as it left them.
type Run struct {
	Config  *config.Config
	Results []checks.Result
	Sources *Sources
}

// Unresolved returns the run's failures, and the earlier ones of its checks that went away with no proof
// of a fix: the run left them out or stopped before them, or the test was deleted, skipped or excluded.
func (run Run) Unresolved(earlier Unresolved) Unresolved {
	byCheck := map[config.Key][]checks.Result{}
	for _, r := range run.Results {
		byCheck[config.KeyOf(r)] = append(byCheck[config.KeyOf(r)], r)
	}
	now, shown := Unresolved{}, map[config.Key]*evidence{}
	liveGroups := map[string]bool{}
	for _, e := range earlier {
		liveGroups[e.Group] = liveGroups[e.Group] || !e.Unseen && e.Lines == nil
	}
	for _, check := range run.Config.Checks {
		isBlocked := slices.ContainsFunc(check.Needs, func(need *config.Check) bool { return !checks.Passed(byCheck[need.Key()]) })
		for _, r := range slices.Backward(byCheck[check.Key()]) {
			v := &evidence{Result: r, check: check, sources: run.Sources, roster: sync.OnceValue(r.Roster.Index)}
			v.repeatsAFinding = slices.ContainsFunc(r.Failures, func(f checks.Failure) bool { return !isExcerpt(r, f) && liveGroups[groupOf(r, f)] })
			if shown[check.Key()] = v; !isBlocked { // else the need's own failure is the one to fix
				v.addEntries(now, earlier)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(earlier)) {
		if v := shown[config.NewKey(earlier[id].Kind, earlier[id].Check)]; v != nil {
			if e := v.addUnproven(now[id], earlier[id]); e.Count > 0 {
				now[id] = e
			}
		}
	}
	return now
}

// addUnproven adds to a run's entry, which may be empty, the earlier occurrences that are neither in it nor fixed.
func (v *evidence) addUnproven(now, earlier Entry) Entry {
	var unproven []occurrence
	var reason string
	for _, o := range v.absent(earlier.occurrences(), now.occurrences()) {
		fixed, evaded := v.judge(earlier, o)
		if now.Count == 0 && v.omits(earlier.Label) {
			fixed, evaded, o.Times = false, "", 1
		}
		if !fixed {
			unproven, reason = append(unproven, o), cmp.Or(reason, evaded)
		}
	}
	if unproven == nil {
		return now
	}
	all := append(now.occurrences(), unproven...)
	if now.Count == 0 {
		now, now.Unseen = earlier, true
	}
	// A run that stopped early does not excuse what an earlier one showed.
	if now.Evaded = reason; v.Partial == nil && !v.IsComplete() {
		now.Evaded = cmp.Or(reason, earlier.Evaded)
	}
	return now.with(all)
}

// omits reports whether the test still fails, as one of too many with the same cause to be kept.
func (v *evidence) omits(name string) bool {
	if v.omitted == nil {
		v.omitted = map[string]bool{}
		for _, f := range v.Failures {
			for _, other := range f.Omitted {
				v.omitted[other.Name] = other.Name != ""
			}
		}
	}
	return v.omitted[name]
}

// absent returns the earlier occurrences that the present ones do not account for. One in another scope is
// the same test, moved, unless the run may have left out a file that still has it.
func (v *evidence) absent(earlier, present []occurrence) []occurrence {
	for _, isSame := range []func(was, is occurrence) bool{
		occurrence.isAt,
		func(was, _ occurrence) bool {
			return v.Partial == nil && v.IsComplete() || !v.sources.stillHas(was.Source)
		},
	} {
		for i := range earlier {
			for j := range present {
				if n := min(earlier[i].Times, present[j].Times); n > 0 && isSame(earlier[i], present[j]) {
					earlier[i].Times, present[j].Times = earlier[i].Times-n, present[j].Times-n
				}
			}
		}
	}
	return slices.DeleteFunc(earlier, func(o occurrence) bool { return o.Times == 0 })
}

// isAt compares files where they are known, because not every reporter of a runner gives a scope.
func (o occurrence) isAt(other occurrence) bool {
	if o.Source.File != "" && other.Source.File != "" {
		return o.Source.File == other.Source.File
	}
	return o.Scope == other.Scope || o.Scope == "" || other.Scope == ""
}

// maxNamesakes bounds the time to compare two entries. Further ones count as the first.
const maxNamesakes = 50

func (v *evidence) addEntries(to, earlier Unresolved) {
	r := v.Result
	if checks.Passed([]checks.Result{r}) {
		return
	}
	suite := TestCounts(r)
	for _, f := range atLeastOne(r) {
		id := EntryID(r, f)
		e := Entry{Label: label(r, f), Kind: r.Kind, Check: r.Check, Group: groupOf(r, f), HasUnnamed: to[id].HasUnnamed || f.More > 0}
		switch {
		case r.Status == checks.Error:
			e.ErrorCause = cmp.Or(f.Message, "it could not run")
		case isExcerpt(r, f):
			e.Lines = slices.Concat(to[id].Lines, linesWithoutNumbers(f))
		}
		o := occurrence{Times: 1 + f.More}
		if r.Kind == checks.Tests && r.Status == checks.Fail {
			e.IsTest, o = v.sources.isTest(f), v.describe(f, suite, earlier[id])
		}
		if !e.IsTest && (r.Kind == checks.Tests || r.Kind == checks.Lint) {
			if e.Path = f.Path; r.Kind == checks.Tests || e.Path == "" {
				e.Part = r.Partial
			}
		}
		all := to[id].occurrences()
		i := slices.IndexFunc(all, o.isAt)
		if i < 0 && len(all) <= maxNamesakes {
			to[id] = e.with(append(all, o))
			continue
		}
		same := &all[max(0, i)]
		if same.Times += o.Times; same.Ran > 0 {
			named, _ := v.roster().Test(f.Scope, f.Name)
			same.Ran = named.Passed + min(named.Failed, same.Times)
		}
		to[id] = e.with(all)
	}
}

// describe records what a later run needs to tell whether a failed test is fixed.
func (v *evidence) describe(f checks.Failure, suite checks.Counts, earlier Entry) occurrence {
	o := occurrence{Scope: f.Scope, Source: v.sources.locate(f)}
	if i := slices.IndexFunc(earlier.occurrences(), o.isAt); i >= 0 {
		was := earlier.occurrences()[i]
		if v.Partial != nil {
			o.Scope = cmp.Or(was.Scope, o.Scope)
			o.Suite, o.Ran, o.RanAnywhere, o.RanSiblings = was.Suite, was.Ran, was.RanAnywhere, was.RanSiblings
		}
		if was.Source.File != "" {
			o.Source = was.Source
		}
	}
	if o.Times = 1 + f.More; v.Partial != nil {
		return o
	}
	o.Suite = suite
	if named, _ := v.roster().Test(f.Scope, f.Name); v.Roster.All && named.Failed > 0 && f.More == 0 && !f.IsOfHook() {
		anywhere, _ := v.roster().Test("", f.Name)
		siblings := v.roster().Siblings(f.Scope, f.Name)
		o.Ran, o.RanAnywhere, o.RanSiblings = named.Passed+1, anywhere.Passed+anywhere.Failed, siblings.Passed+siblings.Failed
	}
	return o
}

func groupOf(r checks.Result, f checks.Failure) string {
	return strings.Join([]string{r.Name, f.Cause, f.Rule}, " ")
}

// EntryID is the key in Unresolved of a result's failure.
func EntryID(r checks.Result, f checks.Failure) string {
	if r.Status == checks.Error {
		return "ERR " + id(r, checks.Failure{})
	}
	if isExcerpt(r, f) {
		f.Message = "" // its lines are compared one by one
	}
	return id(r, f)
}

var wordWithDigit = lazyre.New(`\w*\d\w*`)

// linesWithoutNumbers sorts a failure's lines and masks the times, ids and line numbers in them.
func linesWithoutNumbers(f checks.Failure) []string {
	lines := append([]string{f.Message}, f.Detail...)
	for i, line := range lines {
		lines[i] = wordWithDigit().ReplaceAllString(line, "N")
	}
	slices.Sort(lines)
	return lines
}

func label(r checks.Result, f checks.Failure) string {
	switch {
	case r.Status == checks.Error, r.Kind == checks.Routes, r.Kind == checks.DOM:
		return r.Name
	case r.Kind == checks.Tests && f.Name != "":
		return f.Name
	default:
		return strings.Join(slices.DeleteFunc([]string{r.Name, f.Path, f.Rule}, func(part string) bool { return part == "" }), " ")
	}
}
