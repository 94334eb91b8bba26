package failures

import (
	"cmp"
	"maps"
	"slices"
	"strings"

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
	// Suite holds the suite's counts when the test failed.
	Suite  checks.Counts `json:"suite,omitzero"`
	Source testSource    `json:"source,omitzero"`
	// Evaded says how the failure went away without a fix.
	Evaded string `json:"evaded,omitempty"`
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

// Run is one run of all the checks, with the files as it left them.
type Run struct {
	Config  *config.Config
	Results []checks.Result
	Sources *Sources
}

// Unresolved returns the run's failures, and the earlier ones that went away
// with no proof of a fix: their check stopped too early to show them, or the
// test was deleted, skipped or excluded.
func (run Run) Unresolved(earlier Unresolved) Unresolved {
	byCheck := map[config.Key][]checks.Result{}
	for _, r := range run.Results {
		byCheck[config.KeyOf(r)] = append(byCheck[config.KeyOf(r)], r)
	}
	now, configured := Unresolved{}, map[config.Key]*config.Check{}
	for _, check := range run.Config.Checks {
		configured[check.Key()] = check
		if slices.ContainsFunc(check.Needs, func(need *config.Check) bool { return !checks.Passed(byCheck[need.Key()]) }) {
			continue // the need's own failure is the one to fix
		}
		for _, r := range byCheck[check.Key()] {
			run.addEntries(now, r, earlier)
		}
	}
	for id, e := range earlier {
		key := config.NewKey(e.Kind, e.Check)
		if now[id].Count >= e.Count || e.ErrorCause != "" || len(byCheck[key]) == 0 {
			continue
		}
		if r := byCheck[key][0]; run.stoppedBefore(r, e) {
			now[id] = e
		} else if e.Evaded = run.evasion(e, TestCounts(r), configured[key]); e.Evaded != "" {
			now[id] = e
		}
	}
	return now
}

func (run Run) addEntries(to Unresolved, r checks.Result, earlier Unresolved) {
	if checks.Passed([]checks.Result{r}) {
		return
	}
	suite := TestCounts(r)
	for _, f := range atLeastOne(r) {
		id := EntryID(r, f)
		e := Entry{Label: label(r, f), Kind: r.Kind, Check: r.Check, Count: to[id].Count + 1 + f.More}
		e.Group, e.HasUnnamed = strings.Join([]string{r.Name, f.Cause, f.Rule}, " "), to[id].HasUnnamed || f.More > 0
		switch {
		case r.Status == checks.Error:
			e.ErrorCause = cmp.Or(f.Message, "it could not run")
		case isExcerpt(r, f):
			e.Lines = slices.Concat(to[id].Lines, linesWithoutNumbers(f))
		}
		if r.Kind == checks.Tests && r.Status == checks.Fail {
			e.IsTest, e.Suite = run.isTest(f), suite
			if e.Source = earlier[id].Source; e.Source.File == "" {
				e.Source = run.Sources.locate(f)
				e.Source.Exclusions = run.Sources.countExclusions(e.Source)
			}
		}
		to[id] = e
	}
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

// isTest is false for the failure of a whole suite, and of a file that did not load.
func (run Run) isTest(f checks.Failure) bool {
	return f.Name != "" && !run.Sources.exists(f.Name)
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

// stoppedBefore reports whether the check ended before it could have shown the entry's failure.
func (run Run) stoppedBefore(r checks.Result, e Entry) bool {
	if r.Status == checks.Error || r.NotRun {
		return true
	}
	failedOutsideTests := slices.ContainsFunc(r.Failures, func(f checks.Failure) bool { return !run.isTest(f) })
	return e.IsTest && failedOutsideTests && r.Counts.Passed <= e.Suite.Passed
}
