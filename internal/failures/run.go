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
	shownBefore := map[string]bool{}
	for _, e := range earlier {
		shownBefore[e.Group] = shownBefore[e.Group] || !e.Unseen && e.Lines == nil
	}
	for _, check := range run.Config.Checks {
		isBlocked := slices.ContainsFunc(check.Needs, func(need *config.Check) bool { return !checks.Passed(byCheck[need.Key()]) })
		for _, r := range slices.Backward(byCheck[check.Key()]) {
			v := newEvidence(r, check, run.Sources, shownBefore)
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
		if now.Count == 0 && earlier.IsTest && v.omitted[earlier.Label] {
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

// absent returns the earlier occurrences that the present ones do not account for. One in another scope is
// the same test, moved, if its earlier file no longer has it.
func (v *evidence) absent(earlier, present []occurrence) []occurrence {
	for _, isSame := range []func(was, is occurrence) bool{
		occurrence.isAt,
		func(was, _ occurrence) bool {
			return !v.sources.stillHas(was.Source)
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
		e := Entry{Label: label(r, f), Kind: r.Kind, Check: r.Check, Group: groupOf(r, f), HasUnnamed: to[id].HasUnnamed || f.More > 0, Blocking: f.Blocking}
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
		if same.Times += o.Times; same.Ran > 0 && r.Partial == nil {
			named, _ := v.roster().Test(f.Scope, f.Name)
			same.Ran = named.Passed + min(named.Failed, same.Times)
		}
		to[id] = e.with(all)
	}
}

// describe records what a later run needs to tell whether a failed test is fixed.
func (v *evidence) describe(f checks.Failure, suite checks.Counts, earlier Entry) occurrence {
	o, was := occurrence{Scope: f.Scope, Source: v.sources.locate(f)}, earlier.occurrences()
	if i := slices.IndexFunc(was, o.isAt); i >= 0 {
		if was[i].Source.File != "" {
			o.Source = was[i].Source
		}
		if v.Partial != nil { // its counts say nothing about the whole suite
			was[i].Scope, was[i].Source = cmp.Or(was[i].Scope, o.Scope), o.Source
			o = was[i]
		}
	}
	if o.Times = 1 + f.More; v.Partial == nil {
		o.Suite = suite
	}
	named, _ := v.roster().Test(f.Scope, f.Name)
	switch {
	case !v.Roster.All || named.Failed == 0 || f.More > 0 || f.IsOfHook():
	case v.Partial != nil:
		o.Ran = max(o.Ran, 1)
	case !v.IsComplete():
		o.Ran = named.Passed + 1
	default:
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
