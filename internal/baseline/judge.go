package baseline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/phrase"
)

// Run says which check gave some results.
type Run struct {
	Check string
	// IsPart is set if only some of the check's tests or files were checked.
	IsPart bool
	// AddedLines, if set, returns the lines of a file that are not committed. It tells which of several equal findings is new.
	AddedLines func(file string) []int
}

// Judge returns the results without their known failures, and whether that left any out.
// A result passes if all its failures are known, and they are proven to be all that is wrong.
func (f *File) Judge(run Run, results []checks.Result) (judged []checks.Result, hides bool) {
	judged = results
	for i, r := range results {
		l := f.listings[subjectOf(run.Check, r)]
		if l == nil || r.NotRun || r.Status != checks.Fail && r.Status != checks.Pass {
			continue
		}
		if &judged[0] == &results[0] {
			judged = slices.Clone(results)
		}
		m := l.match(run, r)
		judged[i], hides = l.judge(run, r, m), hides || len(m.known) > 0
	}
	return judged, hides
}

// match sorts a result's failures by a listing.
type match struct {
	// known holds the indexes of the listed failures.
	known    []int
	unlisted []checks.Failure
	// absent holds what the listing has and the result lacks.
	absent map[entry]int
}

func (l *listing) match(run Run, r checks.Result) match {
	m := match{absent: maps.Clone(l.counts)}
	entries, excess := make([]entry, len(r.Failures)), map[entry]int{}
	lookUp := l.lookUp(r)
	for i, f := range r.Failures {
		if entries[i] = lookUp(f); m.absent[entries[i]] > 0 && f.More == 0 {
			m.absent[entries[i]]--
		} else if !isReason(r, f) {
			excess[entries[i]]++
		}
	}
	maps.DeleteFunc(m.absent, func(_ entry, n int) bool { return n == 0 })
	equals := map[entry][]int{}
	for i, e := range entries {
		if excess[e] > 0 {
			equals[e] = append(equals[e], i)
		}
	}
	unlisted := map[int]checks.Failure{}
	for e, indexes := range equals {
		chooseNew(run, r.Failures, indexes, excess[e], unlisted)
	}
	for i := range r.Failures {
		if f, isUnlisted := unlisted[i]; isUnlisted {
			m.unlisted = append(m.unlisted, f)
		} else if !isReason(r, r.Failures[i]) {
			m.known = append(m.known, i)
		}
	}
	return m
}

// isReason matches what only says why a linter's findings fail it.
func isReason(r checks.Result, f checks.Failure) bool {
	return r.Kind == checks.Lint && lint.IsWarningLimit(f)
}

// lookUp returns a function that gives a failure's entry. A test whose file is not printed, in this
// run or in the listed one, goes by its name alone.
func (l *listing) lookUp(r checks.Result) func(checks.Failure) entry {
	if r.Kind != checks.Tests {
		return func(f checks.Failure) entry {
			if plain := (entry{f.Path, f.Rule, f.Message}); r.Kind == checks.Lint && l.counts[plain] > 0 {
				return plain // most findings have nothing to mask, and finding that out takes longer
			}
			return entryOf(r, f)
		}
	}
	byName := map[string][]entry{}
	for e := range l.counts {
		byName[e.name] = append(byName[e.name], e)
	}
	return func(f checks.Failure) entry {
		e := entryOf(r, f)
		if namesakes := byName[e.name]; len(namesakes) == 1 && (e.place == "" || namesakes[0].place == "") {
			return namesakes[0]
		}
		return e
	}
}

// chooseNew picks the n new ones among equal failures: those on lines that are not committed, and else the last.
func chooseNew(run Run, all []checks.Failure, equals []int, n int, chosen map[int]checks.Failure) {
	var added []int
	if file := all[equals[0]].Path; n < len(equals) && file != "" && run.AddedLines != nil {
		added = run.AddedLines(file)
	}
	isOld := func(i int) bool {
		_, found := slices.BinarySearch(added, all[i].Line)
		return !found
	}
	slices.Reverse(equals)
	rank := map[bool]int{true: 1}
	slices.SortStableFunc(equals, func(a, b int) int { return rank[isOld(a)] - rank[isOld(b)] })
	for _, i := range equals[:n] {
		chosen[i] = all[i]
	}
	if n == len(equals) || isOld(equals[n]) && !isOld(equals[n-1]) || all[equals[0]].Line == 0 {
		return
	}
	var lines []string
	for _, i := range slices.Backward(equals[n:]) {
		lines = append(lines, strconv.Itoa(all[i].Line))
	}
	first := all[equals[0]]
	first.Detail = slices.Concat([]string{fmt.Sprintf("%s lists %d like it, so the new one may be on line %s", checks.BaselineFile, len(lines), phrase.ShortList(lines))}, first.Detail)
	chosen[equals[0]] = first
}

// doubt says why the listing cannot excuse a failed result, or is empty.
func (l *listing) doubt(run Run, r checks.Result) string {
	switch doubt := r.Unproven(); {
	case doubt != "":
		return doubt
	case l.hasTotal && !r.HasTotal:
		return "its output lacks the total that it used to state, so it may be cut short"
	case r.ExitCode > l.exitCode:
		return fmt.Sprintf("it exits %d, where it used to exit %d, so something else may have failed", r.ExitCode, max(1, l.exitCode))
	case run.IsPart:
		return ""
	default:
		return l.whySmaller(r)
	}
}

// whySmaller is empty unless a suite may have run fewer tests than were recorded.
func (l *listing) whySmaller(r checks.Result) string {
	at := checks.Failure{Path: checks.BaselineFile, Line: l.size.line}.Place()
	switch {
	case l.size.unit != "" && r.Counts.Unit != l.size.unit:
		return fmt.Sprintf("it no longer counts %s; if that is meant, remove %s", l.size.unit, at)
	case r.Counts.Total() < l.size.total:
		return fmt.Sprintf("it ran %d of the %d %s on record; if the others were removed on purpose, lower the number at %s", r.Counts.Total(), l.size.total, l.size.unit, at)
	default:
		return ""
	}
}

// fixed returns the absent entries that a whole run shows to be fixed, rather than left out.
func (l *listing) fixed(r checks.Result, absent map[entry]int) map[entry]int {
	if r.Status == checks.Fail && l.doubt(Run{}, r) != "" || l.whySmaller(r) != "" {
		return nil
	}
	if r.Kind == checks.Tests && len(absent) > 0 {
		roster := r.Roster.Index()
		maps.DeleteFunc(absent, func(e entry, _ int) bool {
			named, _ := roster.Test(e.place, strings.ReplaceAll(e.name, `\|`, "|"))
			return named.Passed == 0 && (named.Skipped > 0 || r.Counts.Skipped > l.size.skipped)
		})
	}
	return absent
}

func (l *listing) judge(run Run, r checks.Result, m match) checks.Result {
	if !run.IsPart {
		r.Known.Fixed = sum(l.fixed(r, m.absent))
	}
	if len(m.known) == 0 {
		return r
	}
	if doubt := l.doubt(run, r); doubt != "" {
		return refuse(r, m, doubt)
	}
	r.Known.Failures, r.Failures = len(m.known), m.unlisted
	r.Status = checks.Verdict(checks.Evidence{Failures: len(m.unlisted)})
	switch passed := r.Status == checks.Pass; {
	case r.Kind == checks.Tests:
		r.Known.Skipped = max(0, r.Counts.Failed-countFailed(r.Counts.Unit, m.unlisted))
		r.Counts.Failed, r.Counts.Skipped = r.Counts.Failed-r.Known.Skipped, r.Counts.Skipped+r.Known.Skipped
	case r.Kind == checks.Lint:
		r.Counts.Failed, r.Note = len(m.unlisted), cmp.Or(lintNote(r.Note, m.unlisted), "no new findings")
	case passed:
		r.Note = strings.TrimPrefix(r.Note+", known to fail", ", ")
	}
	return r
}

// refuse keeps a result failed. It still leaves out the listed failures, which would take the lines that the cause needs.
func refuse(r checks.Result, m match, doubt string) checks.Result {
	reason := fmt.Sprintf("%s cannot excuse %s: %s", checks.BaselineFile, phrase.Count(len(m.known), "failure"), doubt)
	if len(m.unlisted) > 0 {
		if r.Failures, r.Warnings = m.unlisted, append(slices.Clip(r.Warnings), reason); r.Kind == checks.Lint {
			r.Note = lintNote(r.Note, m.unlisted)
		}
		return r
	}
	var names []string
	for _, i := range m.known {
		f := r.Failures[i]
		names = append(names, cmp.Or(f.Name, f.Place(), f.Message))
	}
	r.Failures, r.Known.Refused = []checks.Failure{{Message: reason, Detail: []string{"it lists " + phrase.ShortList(names)}}}, true
	return r
}

func countFailed(unit string, failures []checks.Failure) int {
	if unit != tally.Packages {
		return len(failures)
	}
	scopes := map[string]bool{}
	for _, f := range failures {
		scopes[f.Scope] = true
	}
	return len(scopes)
}

// lintNote counts the findings that are left, and keeps the old note's advice on formatting if one needs it.
func lintNote(old string, findings []checks.Failure) string {
	note := lint.Note(findings)
	if _, advice, found := strings.Cut(old, "; "); found && slices.ContainsFunc(findings, lint.IsUnformatted) {
		note += "; " + advice
	}
	return note
}

func sum(counts map[entry]int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}
