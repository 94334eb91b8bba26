package tests

import (
	"cmp"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// Runner is the state that every Reader embeds: the failures and counts of one test runner.
type Runner struct {
	*Stream
	failures explain.Collector
	totals   []runTotal
	// UncountedFailure is set when the runner reports a failure that its counts omit.
	UncountedFailure bool
	// ranUncounted is set when it ran something that its counts omit, such as a benchmark.
	ranUncounted bool
	// countsParents is set if its counts have a test that failed only because a subtest did.
	countsParents bool
	// StrayError is an error that it printed, and may not have counted.
	StrayError string
	// completion is set when it says that it left tests out.
	completion checks.Completion

	roster checks.RosterBuilder
	// mayOmitTests is set when the roster may lack a test although it has as many as were counted.
	mayOmitTests bool
	// listedBefore and keptBefore are the lengths of the roster and of the kept failures at the last counts.
	listedBefore, keptBefore int
	// scopes caches scopeOf.
	scopes map[string]string

	// startLine is the line number where the current run started, or 0 outside a run.
	startLine int
	// lastOwnLine is the number of the last line that the runner itself printed. Later test output is in Rest.
	lastOwnLine int
	// test and File name the running test and its file, if they are known.
	test, File string
	// TestFile is the file of the open failure's test. Unlike File, it never stands in for the failure's place.
	TestFile string
	// runs are the lines of the finished runs. extent spans all the lines attributed to the runner.
	runs   []lineRange
	extent lineRange
	// newFailures is the number of failures since the last counts.
	newFailures int

	// title and body belong to the failure being read. body is nil if there is none.
	title string
	body  *text.Block
	// parse, if set, replaces explain.Parse.
	parse func([]text.Line) explain.Parsed
	// assertionStart, if set, matches the first line of each assertion where a test can fail several.
	assertionStart *pattern.Pattern
	// ownFiles matches the source files of the runner's language. It is set for runners without a banner.
	ownFiles *pattern.Pattern
	// countsInParts is set if the runner prints counts for each package or class while others still run.
	countsInParts bool
	// causeByShape caches the cause for each text.Shape of a failure, once there are many failures.
	causeByShape map[uint64]explain.Cause
}

type runTotal struct {
	checks.Counts
	// unconfirmed is set if the counts show failures but no run or failure preceded them. A test may have printed them.
	unconfirmed bool
}

type lineRange struct {
	from, to int
}

// maxRuns limits how many runs are stored separately. Later ones are added to the last.
const maxRuns = 10_000

func (r *Runner) state() *Runner {
	return r
}

// End records the open failure.
func (r *Runner) End() {
	r.close()
}

// begin marks the start of a run. If no counts follow, the run is reported as aborted.
func (r *Runner) begin() {
	if r.close(); r.startLine > 0 {
		r.recordAbort()
	}
	r.startLine, r.test = r.Number, ""
	r.markSeen()
}

func (r *Runner) markSeen() {
	r.extent = lineRange{cmp.Or(r.extent.from, r.Number), r.Number}
}

// Count ends a run with its counts.
func (r *Runner) Count(c checks.Counts) {
	r.close()
	t := runTotal{c, c.Failed > 0 && r.newFailures == 0 && r.startLine == 0}
	if len(r.totals) < maxRuns {
		r.totals = append(r.totals, t)
	} else {
		r.addCounts(c)
	}
	if r.startLine > 0 && len(r.runs) < maxRuns {
		r.runs = append(r.runs, lineRange{r.startLine, r.Number})
	}
	r.startLine, r.test, r.newFailures, r.lastCounted = 0, "", 0, r.Number
	r.listedBefore, r.keptBefore, r.scopes, r.TestFile = r.roster.Len(), len(r.failures.Kept), nil, ""
	r.markSeen()
}

// addCounts adds to the last counts, for runners that print theirs on several lines.
func (r *Runner) addCounts(c checks.Counts) {
	if last := len(r.totals) - 1; last >= 0 {
		r.totals[last].Counts = tally.Sum(r.totals[last].Counts, c)
	}
}

// open starts a failure. keep adds its lines, and close records it.
func (r *Runner) open(title string) {
	r.close()
	r.title, r.body, r.TestFile = title, &text.Block{}, ""
}

// keep adds a line to the open failure, and reports whether there is one.
func (r *Runner) keep(l text.Line) bool {
	if r.body != nil {
		r.body.Add(l)
	}
	return r.body != nil
}

func (r *Runner) close() {
	if body := r.body; body != nil {
		r.body = nil
		r.Fail(r.title, body.Lines())
	}
}

// Fail parses a test's failure from its lines and records it.
func (r *Runner) Fail(name string, lines []text.Line) {
	r.FailWith(name, lines, func() checks.Failure {
		if r.assertionStart != nil {
			return explainEach(lines, r.assertionStart, r.explain)
		}
		return r.explain(lines)
	})
}

func (r *Runner) explain(lines []text.Line) checks.Failure {
	if r.parse != nil {
		return r.parse(lines).Failure(r.Project)
	}
	return explain.Parse(lines).Failure(r.Project)
}

// FailWith records the failure that build returns. Once the Collector is full, it skips build and only counts.
func (r *Runner) FailWith(name string, lines []text.Line, build func() checks.Failure) {
	var shape uint64
	if len(r.failures.Kept) >= explain.MaxPerCause && (!r.KeepAll || len(r.failures.Kept) >= explain.MaxComparable) {
		for _, l := range lines {
			shape = shape*31 + text.Shape(l.Text)
		}
		cause, known := r.causeByShape[shape]
		if (known || len(r.causeByShape) >= explain.MaxFailures) && r.failures.CountOnly(cause) {
			r.newFailures++
			return
		}
	}
	f := build()
	f.Name = name
	f = r.Record(r.withCurrentFile(f))
	if r.Transcript.AddReport(lines); shape != 0 && len(r.causeByShape) < explain.MaxFailures {
		if r.causeByShape == nil {
			r.causeByShape = map[uint64]explain.Cause{}
		}
		r.causeByShape[shape] = explain.CauseOf(f)
	}
}

func (r *Runner) withCurrentFile(f checks.Failure) checks.Failure {
	if f.Path == "" && r.File != "" {
		f.Path = r.Project.Locate(place.Place{Path: r.File}).Path
	}
	f.Scope = r.scopeOf(cmp.Or(r.TestFile, r.File))
	return f
}

// Record tidies and stores a failure, and returns the tidied copy.
func (r *Runner) Record(f checks.Failure) checks.Failure {
	f = explain.Tidy(r.Project, f)
	r.failures.Add(f, 0)
	r.Transcript.AddFailure(f)
	r.newFailures++
	r.markSeen()
	return f
}

// recordAbort records why a run printed no counts, judging by the output since it started.
func (r *Runner) recordAbort() {
	r.Record(r.withCurrentFile(explain.Abort(r.Project, r.Rest.Since(r.startLine), r.test)))
	r.UncountedFailure, r.startLine, r.completion = true, 0, checks.CutShort
}

// sumCounts adds up the runs. Unconfirmed ones count only if withUnconfirmed is set and there are no others.
func (r *Runner) sumCounts(withUnconfirmed bool) (c checks.Counts, counted bool) {
	withUnconfirmed = withUnconfirmed && !slices.ContainsFunc(r.totals, func(t runTotal) bool { return !t.unconfirmed })
	for _, t := range r.totals {
		if withUnconfirmed || !t.unconfirmed {
			c, counted = tally.Sum(c, t.Counts), true
		}
	}
	return c, counted
}

// isNestedIn reports whether all of r's lines were printed during one run of outer.
func (r *Runner) isNestedIn(outer Reader) bool {
	return slices.ContainsFunc(outer.state().runs, func(run lineRange) bool {
		return run.from < r.extent.from && r.extent.to < run.to
	})
}
