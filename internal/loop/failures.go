package loop

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/lazyre"
)

// observation is the project after one run of the checks.
type observation struct {
	config  *config.Config
	results []checks.Result
	boxes   []box
	sources *sources
}

// failure is something that the loop has yet to see fixed.
type failure struct {
	Label string      `json:"label"`
	Kind  checks.Kind `json:"kind"`
	Check string      `json:"check"`
	// Count is above one for findings that nothing tells apart.
	Count int `json:"count"`
	// Group is shared by the failures of one cause. Unnamed is set if Count takes in
	// others of the group, whose names were not kept.
	Group   string `json:"group,omitempty"`
	Unnamed bool   `json:"unnamed,omitempty"`
	// Cause is set on an ERR.
	Cause string `json:"cause,omitempty"`
	// Lines are what an opaque failure says.
	Lines []string `json:"lines,omitempty"`
	// OfTest is set on the failure of one test.
	OfTest bool `json:"of_test,omitempty"`
	// Suite and Source are what a failing test's suite counted, and where the test stood.
	Suite  checks.Counts `json:"suite,omitzero"`
	Source source        `json:"source,omitzero"`
	// Evaded says how the failure went away without a fix.
	Evaded string `json:"evaded,omitempty"`
}

// failures are keyed by an id that stays the same from run to run.
type failures map[string]failure

func (fs failures) total() (n int) {
	for _, f := range fs {
		n += f.Count
	}
	return n
}

// sorted lists the failures that keep accepts.
func (fs failures) sorted(keep func(id string, f failure) bool) []failure {
	var kept []failure
	for _, id := range slices.Sorted(maps.Keys(fs)) {
		if keep(id, fs[id]) {
			kept = append(kept, fs[id])
		}
	}
	return kept
}

// beyond labels the failures of which there are more than among the others.
// Where the others are not all named, only a larger group shows that.
func (fs failures) beyond(others failures) []string {
	lead, unnamed := map[string]int{}, map[string]bool{}
	for _, f := range fs {
		lead[f.Group] += f.Count
	}
	for _, f := range others {
		lead[f.Group] -= f.Count
		unnamed[f.Group] = unnamed[f.Group] || f.Unnamed
	}
	var labels []string
	for _, f := range fs.sorted(func(id string, f failure) bool {
		return f.Count > others[id].Count && (!unnamed[f.Group] || lead[f.Group] > 0)
	}) {
		labels = append(labels, f.Label)
	}
	return slices.Compact(labels) // a file's findings of one rule share theirs
}

// partlyFixed labels the opaque failures that have lost a line by now.
func (fs failures) partlyFixed(now failures) []string {
	var labels []string
	for _, f := range fs.sorted(func(id string, f failure) bool { return f.Count <= now[id].Count && lacksOne(now[id].Lines, f.Lines) }) {
		labels = append(labels, "a part of "+f.Label)
	}
	return labels
}

func lacksOne(lines, wanted []string) bool {
	left := map[string]int{}
	for _, line := range lines {
		left[line]++
	}
	return slices.ContainsFunc(wanted, func(line string) bool {
		left[line]--
		return left[line] < 0
	})
}

type checkKey struct {
	kind checks.Kind
	name string
}

// outstanding gives what fails now, and those of the earlier failures that went
// away unproven: their check did not get as far, or the test was put aside.
// That goes for one of several tests with the same name too.
func (o observation) outstanding(earlier failures) failures {
	byCheck := map[checkKey][]checks.Result{}
	sizes := map[checkKey]checks.Counts{}
	for _, r := range o.results {
		sizes[checkKey{r.Kind, r.Check}] = engine.TestsOf(r)
		byCheck[checkKey{r.Kind, r.Check}] = append(byCheck[checkKey{r.Kind, r.Check}], r)
	}
	now, configured := failures{}, map[checkKey]*config.Check{}
	for _, check := range o.config.Checks {
		configured[checkKey{check.Kind, check.Name}] = check
		blocked := slices.ContainsFunc(check.Needs, func(need *config.Check) bool { return !checks.Passed(byCheck[checkKey{need.Kind, need.Name}]) })
		for _, r := range byCheck[checkKey{check.Kind, check.Name}] {
			if !blocked { // the need's own failure stands for it
				o.collect(now, r, earlier)
			}
		}
	}
	for id, f := range earlier {
		key := checkKey{f.Kind, f.Check}
		if now[id].Count >= f.Count || f.Cause != "" || len(byCheck[key]) == 0 {
			continue
		}
		if o.hides(byCheck[key][0], f) {
			now[id] = f
		} else if f.Evaded = o.evasion(f, sizes[key], configured[key]); f.Evaded != "" {
			now[id] = f
		}
	}
	return now
}

func (o observation) collect(into failures, r checks.Result, earlier failures) {
	if checks.Passed([]checks.Result{r}) {
		return
	}
	found, suite := r.Failures, engine.TestsOf(r)
	if len(found) == 0 {
		found = []checks.Failure{{}}
	}
	for _, each := range found {
		id := identify(r, each)
		f := failure{Label: label(r, each), Kind: r.Kind, Check: r.Check, Count: into[id].Count + 1 + each.More}
		f.Group, f.Unnamed = strings.Join([]string{r.Name, each.Cause, each.Rule}, " "), into[id].Unnamed || each.More > 0
		switch {
		case r.Status == checks.Error:
			f.Cause = cmp.Or(each.Message, "it could not run")
		case engine.IsExcerpt(r, each):
			f.Lines = slices.Concat(into[id].Lines, gist(each))
		}
		if r.Kind == checks.Tests && r.Status == checks.Fail {
			f.OfTest, f.Suite = o.isOfTest(each), suite
			if f.Source = earlier[id].Source; f.Source.File == "" {
				f.Source = o.sources.locate(each)
				f.Source.Exclusions = o.sources.exclusions(f.Source)
			}
		}
		into[id] = f
	}
}

func identify(r checks.Result, f checks.Failure) string {
	if r.Status == checks.Error {
		return "ERR " + engine.FailureID(r, checks.Failure{})
	}
	if engine.IsExcerpt(r, f) {
		f.Message = "" // its lines are compared one by one
	}
	return engine.FailureID(r, f)
}

var varying = lazyre.New(`\w*\d\w*`)

// gist is a failure's lines without the times, ids and line numbers that differ in every run.
func gist(f checks.Failure) []string {
	lines := append([]string{f.Message}, f.Detail...)
	for i, line := range lines {
		lines[i] = varying().ReplaceAllString(line, "N")
	}
	slices.Sort(lines)
	return lines
}

// isOfTest tells a test's failure from that of its suite, or of a file that did not load.
func (o observation) isOfTest(f checks.Failure) bool {
	return f.Name != "" && !o.sources.exists(f.Name)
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

// hides reports whether the check stopped short of where it could have shown the failure.
func (o observation) hides(r checks.Result, f failure) bool {
	if r.Status == checks.Error || r.NotRun {
		return true
	}
	outsideTests := slices.ContainsFunc(r.Failures, func(f checks.Failure) bool { return !o.isOfTest(f) })
	return f.OfTest && outsideTests && r.Counts.Passed <= f.Suite.Passed
}
