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

// runner is what the readers of all test runners keep.
type Runner struct {
	*Stream
	failures explain.Collector
	totals   []runTotal
	// broken is set when the runner reports a failure that its counts leave out.
	UncountedFailure bool
	// ran is set when it ran something that its counts leave out.
	ranUncounted bool

	// begun is the line where a run started that has not yet given its counts.
	startLine int
	// test is the test that is running, and file the file, as far as they are known.
	test, File string
	// runs are the stretches of finished runs, and extent that of all the evidence.
	runs   []lineRange
	extent lineRange
	// pending is the number of failures since the last counts.
	pending int

	// title and body are those of the failure being read.
	title string
	body  *text.Block
	// dissect, if set, replaces the shared way to take a failure apart.
	parse func([]text.Line) explain.Parsed
	// ownFiles matches the files of its language, for a runner that has no banner.
	ownFiles *pattern.Pattern
	// countsInParts x
	countsInParts bool
	// alike holds the causes by the shape of their text, once failures abound.
	causeByShape map[uint64]explain.Cause
}

// tally is the counts of one run.
type runTotal struct {
	checks.Counts
	// doubtful marks failures that nothing but this line speaks of. A test may have printed it.
	unconfirmed bool
}

type lineRange struct {
	from, to int
}

// maxRuns bounds what is kept of separate runs. Later ones add to the last.
const maxRuns = 10_000

func (r *Runner) state() *Runner {
	return r
}

func (r *Runner) End() {
	r.close()
}

// begin notes that a run has started. Unless counts follow, it is unfinished.
func (r *Runner) begin() {
	if r.close(); r.startLine > 0 {
		r.recordAbort()
	}
	r.startLine, r.test = r.Number, ""
	r.markSeen()
}

func (r *Runner) markSeen() {
	if r.extent.to = r.Number; r.extent.from == 0 {
		r.extent.from = r.Number
	}
}

// count ends a run with its counts.
func (r *Runner) Count(c checks.Counts) {
	r.close()
	t := runTotal{c, c.Failed > 0 && r.pending == 0 && r.startLine == 0}
	if len(r.totals) < maxRuns {
		r.totals = append(r.totals, t)
	} else {
		r.addCounts(c)
	}
	if r.startLine > 0 && len(r.runs) < maxRuns {
		r.runs = append(r.runs, lineRange{r.startLine, r.Number})
	}
	r.startLine, r.test, r.pending, r.lastCounted = 0, "", 0, r.Number
	r.markSeen()
}

// countWithFiles ends a run that counts its files too. Where no test failed, each failed file counts as one.
func (r *Runner) countWithFiles(tests, files tally.Figures) {
	c := tests.Counts()
	c.Failed, r.UncountedFailure = cmp.Or(c.Failed, files["failed"]), r.UncountedFailure || files["failed"] > 0
	r.Count(c)
}

// amend adds to the last counts, for runners that spread theirs over several lines.
func (r *Runner) addCounts(c checks.Counts) {
	if last := len(r.totals) - 1; last >= 0 {
		r.totals[last].Counts = tally.Sum(r.totals[last].Counts, c)
	}
}

// open starts a failure, whose lines are then given to keep.
func (r *Runner) open(title string) {
	r.close()
	r.title, r.body = title, &text.Block{}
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

// fail records a test's failure from its lines.
func (r *Runner) Fail(name string, lines []text.Line) {
	r.FailWith(name, lines, func() checks.Failure {
		if r.parse != nil {
			return r.parse(lines).Failure(r.Project)
		}
		return explain.Parse(lines).Failure(r.Project)
	})
}

// failWith spares the cost of explain when thousands of failures look alike.
func (r *Runner) FailWith(name string, lines []text.Line, build func() checks.Failure) {
	var shape uint64
	if len(r.failures.Kept) >= explain.MaxPerCause {
		for _, l := range lines {
			shape = shape*31 + text.Shape(l.Text)
		}
		cause, known := r.causeByShape[shape]
		if (known || len(r.causeByShape) >= explain.MaxFailures) && r.failures.CountOnly(cause) {
			r.pending++
			return
		}
	}
	f := build()
	f.Name = name
	if f = r.Record(r.withCurrentFile(f)); shape != 0 && len(r.causeByShape) < explain.MaxFailures {
		if r.causeByShape == nil {
			r.causeByShape = map[uint64]explain.Cause{}
		}
		r.causeByShape[shape] = explain.CauseOf(f)
	}
}

// inFile gives a failure without a place the file that was running.
func (r *Runner) withCurrentFile(f checks.Failure) checks.Failure {
	if f.Path == "" && r.File != "" {
		f.Path = r.Project.Locate(place.Place{Path: r.File}).Path
	}
	return f
}

func (r *Runner) Record(f checks.Failure) checks.Failure {
	f = explain.Tidy(r.Project, f)
	r.failures.Add(f, 0)
	r.pending++
	r.markSeen()
	return f
}

// unfinished records why a run gave no counts, from what was printed since it began.
func (r *Runner) recordAbort() {
	r.Record(r.withCurrentFile(explain.Abort(r.Project, r.Rest.Since(r.startLine), r.test)))
	r.UncountedFailure, r.startLine = true, 0
}

// counts sums the runs. Doubtful ones count only where nothing else explains a bad exit.
func (r *Runner) sumCounts(withUnconfirmed bool) (c checks.Counts, counted bool) {
	withUnconfirmed = withUnconfirmed && !slices.ContainsFunc(r.totals, func(t runTotal) bool { return !t.unconfirmed })
	for _, t := range r.totals {
		if withUnconfirmed || !t.unconfirmed {
			c, counted = tally.Sum(c, t.Counts), true
		}
	}
	return c, counted
}

// within reports whether all that was seen of r was printed during one run of outer.
func (r *Runner) isNestedIn(outer Reader) bool {
	return slices.ContainsFunc(outer.state().runs, func(run lineRange) bool {
		return run.from < r.extent.from && r.extent.to < run.to
	})
}
