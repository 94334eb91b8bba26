package failures

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
)

// evidence is what one check's result shows about the failures that it no longer has.
type evidence struct {
	checks.Result
	check   *config.Check
	sources *Sources
	roster  func() checks.RosterIndex
	// repeatsAFinding is set if a linter's finding is of a rule that its previous run also reported.
	repeatsAFinding bool
	stoppedEarly    bool
	// isBlocked is set if a linter met an error of syntax or of a build.
	isBlocked bool
	// broken holds the files and packages that failed outside their tests.
	broken map[string]bool
	// omitted names the tests that failed, but were too many with one cause to be kept.
	omitted map[string]bool
}

// newEvidence takes the groups of the failures that the previous run showed.
func newEvidence(r checks.Result, check *config.Check, sources *Sources, shownBefore map[string]bool) *evidence {
	v := &evidence{Result: r, check: check, sources: sources, roster: sync.OnceValue(r.Roster.Index), broken: map[string]bool{}, omitted: map[string]bool{}}
	v.stoppedEarly = r.Completion != "" && !r.IsComplete()
	for _, f := range r.Failures {
		v.isBlocked = v.isBlocked || f.Blocking
		v.repeatsAFinding = v.repeatsAFinding || !isExcerpt(r, f) && shownBefore[groupOf(r, f)]
		if r.Kind == checks.Tests && (!sources.isTest(f) || f.IsOfHook()) {
			v.broken[f.Scope], v.broken[f.Name] = true, true
			v.stoppedEarly = v.stoppedEarly || r.Completion == "" // the result does not say how far it got
		}
		for _, other := range f.Omitted {
			v.omitted[other.Name] = true
		}
	}
	delete(v.broken, "")
	return v
}

// judge says whether an occurrence of an earlier failure is fixed. If it is not, evaded says how it went
// away, or is empty because the run did not get to it.
func (v *evidence) judge(e Entry, o occurrence) (fixed bool, evaded string) {
	switch {
	case v.Status == checks.Skip:
		return false, ""
	case e.ErrorCause != "":
		return v.Partial == nil || v.repeats(e.Part), ""
	case v.Status == checks.Error || v.NotRun, v.isBlocked && !e.Blocking:
		return false, ""
	case e.IsTest:
		return v.judgeTest(e, o)
	case v.Partial != nil:
		return v.repeats(e.Part) || v.partReached(e, o), ""
	case e.Kind == checks.Lint:
		// In a chain of linters, only the same rule shows that the same one ran.
		return v.IsComplete() || e.Lines != nil || v.repeatsAFinding && !e.Unseen, ""
	case v.mayNotHaveLoaded(o):
		return false, ""
	default:
		evaded = v.evasion(e, o)
		return evaded == "", evaded
	}
}

func (v *evidence) judgeTest(e Entry, o occurrence) (fixed bool, evaded string) {
	scope := o.Scope
	if ext := path.Ext(o.Source.File); scope == "" && v.Partial != nil && ext != ".go" && ext != ".rs" {
		scope = o.Source.File // the whole run's reporter may print less
	}
	named, exact := findTest(v.roster(), scope, e.Label)
	switch {
	case v.Partial == nil && o.Ran > 0 && named.Passed+named.Failed >= o.Ran && (exact || o.RanAnywhere > 0 || v.hasNoNamesake(o)):
		return true, ""
	case (v.Partial != nil || o.Ran == 0) && named.Passed > 0 && named.Skipped == 0 && (exact || v.hasNoNamesake(o)):
		return true, ""
	case v.Partial != nil:
		return (!v.Roster.All || checks.Failure{Name: e.Label}.IsOfHook()) && named.Skipped == 0 && v.ranUnnamed(o), ""
	case v.stoppedEarly && !v.scopeEnded(o.Scope):
		return o.Ran == 0 && v.gotFurther(o) && v.evasion(e, o) == "", ""
	case named.Skipped > 0 && named.Passed == 0 && (exact || o.Ran > 0):
		return false, skipped
	case o.Ran > 0 && v.Roster.All:
		return v.judgeMissing(e, o)
	default:
		evaded = v.evasion(e, o)
		return evaded == "", evaded
	}
}

// findTest takes a unittest method for its subtests, which have no verdict when they pass.
func findTest(roster checks.RosterIndex, scope, name string) (c checks.Counts, exact bool) {
	if c, exact = roster.Test(scope, name); c.Total() == 0 && subTest().MatchString(name) {
		return roster.Test(scope, subTest().FindStringSubmatch(name)[1])
	}
	return c, exact
}

// judgeMissing judges a test that a list of all tests no longer has. It may have moved, or have a name
// that is made of the values that the fix corrected.
func (v *evidence) judgeMissing(e Entry, o occurrence) (fixed bool, evaded string) {
	anywhere, _ := v.roster().Test("", e.Label)
	siblings := v.roster().Siblings(o.Scope, e.Label)
	hasLeft := !o.Source.spells(e.Label) || !v.sources.stillHas(o.Source)
	evaded = v.evasion(e, o)
	switch {
	case o.RanAnywhere == 0 && (anywhere.Passed > 0 && hasLeft || v.hasMadeName(e.Label, o)):
		return evaded == "", evaded // the earlier run did not count the others
	case anywhere.Passed > 0 && hasLeft && anywhere.Passed+anywhere.Failed >= o.RanAnywhere:
		return true, ""
	case v.hasMadeName(e.Label, o) && siblings.Passed+siblings.Failed >= o.RanSiblings:
		return siblings.Failed == 0, ""
	default:
		return false, cmp.Or(evaded, missing)
	}
}

// hasMadeName reports whether the runner or a loop composes the test's name.
func (v *evidence) hasMadeName(name string, o occurrence) bool {
	if checks.TableOf(name) != "" {
		return true
	}
	if o.Source.File == "" {
		return strings.ContainsAny(name, "0123456789")
	}
	_, found := v.sources.findAgain(o.Source)
	return found && !o.Source.spells(name)
}

// hasNoNamesake reports whether a pass that is listed without its file must be that of this test.
func (v *evidence) hasNoNamesake(o occurrence) bool {
	if _, found := v.sources.findAgain(o.Source); !found || v.Partial == nil {
		return found
	}
	return v.covers(o.Source.File) || o.RanAnywhere <= 1 && (o.Source.File == "" || len(v.Partial.Files) == 0)
}

// scopeEnded reports whether a file or package ran to its end, although the whole run did not.
func (v *evidence) scopeEnded(scope string) bool {
	ends := v.roster().Scope(scope)
	return scope != "" && !v.broken[scope] && (ends.Passed > 0 || ends.Failed > 0 && v.Completion != checks.Bailed)
}

// mayNotHaveLoaded reports whether the run was stopped, or bailed at another file's test, before a part that
// did not load. Other errors of that kind do not count, because compilers and runners list them together.
func (v *evidence) mayNotHaveLoaded(o occurrence) bool {
	if o.Scope == "" || !v.stoppedEarly || v.scopeEnded(o.Scope) || v.roster().Siblings(o.Scope, "").Total() > 0 {
		return false
	}
	return v.Completion == checks.Bailed && len(v.broken) == 0 ||
		slices.ContainsFunc(v.Failures, func(f checks.Failure) bool { return unfinished().MatchString(f.Message) })
}

// gotFurther reports whether more tests pass than when the test failed, in a run that names none.
func (v *evidence) gotFurther(o occurrence) bool {
	return v.Completion != checks.Bailed && o.Suite.Unit == v.Counts.Unit && v.Counts.Passed > o.Suite.Passed &&
		!v.broken[o.Scope] && !v.broken[o.Source.File]
}

// covers reports whether a partial run was given the file. Go runs a whole package for any of its files.
func (v *evidence) covers(file string) bool {
	return slices.ContainsFunc(v.Partial.Files, func(given string) bool {
		return given == file || path.Ext(file) == ".go" && path.Ext(given) == ".go" && path.Dir(given) == path.Dir(file)
	})
}

// repeats reports whether a partial run got through all of an earlier part.
func (v *evidence) repeats(part *checks.Part) bool {
	return part != nil && len(part.Files) > 0 && v.IsComplete() && !slices.ContainsFunc(part.Files, func(file string) bool { return !v.covers(file) })
}

// ranUnnamed reports whether a partial run that names no tests must have run this one.
func (v *evidence) ranUnnamed(o occurrence) bool {
	was := o.Source
	if !v.covers(was.File) || v.Counts.Unit != "" && v.Counts.Passed == 0 || !v.IsComplete() && !v.scopeEnded(o.Scope) {
		return false
	}
	// A runner's skips need an explanation in the source.
	explained := v.Counts.Skipped == 0 || slices.ContainsFunc(v.Partial.Files, func(file string) bool { return v.sources.countSkips(was, file) > 0 })
	return was.Word != "" && v.sources.stillHas(was) && explained && v.sources.countSkips(was, was.File) <= was.Skips && v.sources.countExclusions(was) <= was.Exclusions
}

// partReached reports whether a partial run would have shown a finding, a compile error or a load error.
func (v *evidence) partReached(e Entry, o occurrence) bool {
	switch {
	case e.Kind == checks.Lint:
		return e.Lines == nil && slices.Contains(v.Partial.Files, e.Path) && (v.IsComplete() || v.repeatsAFinding && !e.Unseen)
	case e.Kind != checks.Tests:
		return false
	case o.Source.File != "" || o.Scope != "":
		return len(v.Partial.Files) > 0 && v.scopeEnded(o.Scope) || v.covers(o.Source.File) && v.IsComplete()
	case path.Ext(e.Path) == ".go":
		// With no package counted as failed, the error was that of another step, such as go vet.
		return o.Suite.Failed > 0 && v.covers(e.Path) && v.IsComplete()
	default:
		return path.Ext(e.Path) == ".rs" && v.covers(e.Path) && v.IsComplete()
	}
}
