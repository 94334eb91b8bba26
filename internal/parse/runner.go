package parse

import (
	"cmp"
	"slices"

	"github.com/verify/verify/checks"
)

// A testReader follows the output of one test runner.
type testReader interface {
	// read reports whether the line is the runner's own, which others then never see.
	read(l line) bool
	// end is called after the last line.
	end()
	state() *runner
}

// testReaders lists the runners, in the order in which they are offered a line.
func testReaders(s *source) []testReader {
	r := runner{source: s}
	return []testReader{
		&goTest{runner: r},
		&ctest{runner: r},
		newPytest(r),
		&unittest{runner: r},
		&bun{runner: r},
		newJest(r),
		&vitest{runner: r},
		&playwright{runner: r},
		newMocha(r),
		&nodeTest{runner: r},
		&jasmine{runner: r},
		&minitest{runner: r},
		newRSpec(r),
		&nextest{runner: r},
		&cargo{runner: r},
		&phpunit{runner: r},
		&googleTest{runner: r},
		&boostTest{runner: r},
		&surefire{runner: r},
		&junitConsole{runner: r},
		newTAP(r),
	}
}

// runner is what the readers of all test runners keep.
type runner struct {
	*source
	failures collector
	tallies  []tally
	// broken is set when the runner reports a failure that its counts leave out.
	broken bool
	// ran is set when it ran something that its counts leave out.
	ran bool

	// begun is the line where a run started that has not yet given its counts.
	begun int
	// test is the test that is running, and file the file, as far as they are known.
	test, file string
	// runs are the stretches of finished runs, and extent that of all the evidence.
	runs   []stretch
	extent stretch
	// pending is the number of failures since the last counts.
	pending int

	// title and body are those of the failure being read.
	title string
	body  *block
	// dissect, if set, replaces the shared way to take a failure apart.
	dissect func([]line) account
	// ownFiles matches the files of its language, for a runner that has no banner.
	ownFiles *pattern
	// alike holds the causes by the shape of their text, once failures abound.
	alike map[uint64]cause
}

// tally is the counts of one run.
type tally struct {
	checks.Counts
	// doubtful marks failures that nothing but this line speaks of. A test may have printed it.
	doubtful bool
}

type stretch struct {
	from, to int
}

// maxRuns bounds what is kept of separate runs. Later ones add to the last.
const maxRuns = 10_000

func (r *runner) state() *runner {
	return r
}

func (r *runner) end() {
	r.close()
}

// begin notes that a run has started. Unless counts follow, it is unfinished.
func (r *runner) begin() {
	if r.close(); r.begun > 0 {
		r.unfinished()
	}
	r.begun, r.test = r.number, ""
	r.note()
}

func (r *runner) note() {
	if r.extent.to = r.number; r.extent.from == 0 {
		r.extent.from = r.number
	}
}

// count ends a run with its counts.
func (r *runner) count(c checks.Counts) {
	r.close()
	t := tally{c, c.Failed > 0 && r.pending == 0 && r.begun == 0}
	if len(r.tallies) < maxRuns {
		r.tallies = append(r.tallies, t)
	} else {
		r.amend(c)
	}
	if r.begun > 0 && len(r.runs) < maxRuns {
		r.runs = append(r.runs, stretch{r.begun, r.number})
	}
	r.begun, r.test, r.pending, r.lastCounted = 0, "", 0, r.number
	r.note()
}

// countWithFiles ends a run that counts its files too. Where no test failed, each failed file counts as one.
func (r *runner) countWithFiles(tests, files figures) {
	c := tests.counts()
	c.Failed, r.broken = cmp.Or(c.Failed, files["failed"]), r.broken || files["failed"] > 0
	r.count(c)
}

// amend adds to the last counts, for runners that spread theirs over several lines.
func (r *runner) amend(c checks.Counts) {
	if last := len(r.tallies) - 1; last >= 0 {
		r.tallies[last].Counts = sum(r.tallies[last].Counts, c)
	}
}

// open starts a failure, whose lines are then given to keep.
func (r *runner) open(title string) {
	r.close()
	r.title, r.body = title, &block{}
}

// keep adds a line to the open failure, and reports whether there is one.
func (r *runner) keep(l line) bool {
	if r.body != nil {
		r.body.add(l)
	}
	return r.body != nil
}

func (r *runner) close() {
	if body := r.body; body != nil {
		r.body = nil
		r.fail(r.title, body.lines())
	}
}

// fail records a test's failure from its lines.
func (r *runner) fail(name string, lines []line) {
	r.failWith(name, lines, func() checks.Failure {
		if r.dissect != nil {
			return r.failure(r.dissect(lines))
		}
		return r.explain(lines)
	})
}

// failWith spares the cost of explain when thousands of failures look alike.
func (r *runner) failWith(name string, lines []line, explain func() checks.Failure) {
	var shape uint64
	if len(r.failures.kept) >= keptPerCause {
		for _, l := range lines {
			shape = shape*31 + shapeOf(l.text)
		}
		why, known := r.alike[shape]
		if (known || len(r.alike) >= keptAtMost) && r.failures.absorbs(why) {
			r.pending++
			return
		}
	}
	f := explain()
	f.Name = name
	if f = r.record(r.inFile(f)); shape != 0 && len(r.alike) < keptAtMost {
		if r.alike == nil {
			r.alike = map[uint64]cause{}
		}
		r.alike[shape] = causeOf(f)
	}
}

// inFile gives a failure without a place the file that was running.
func (r *runner) inFile(f checks.Failure) checks.Failure {
	if f.Path == "" && r.file != "" {
		f.Path = r.locate(place{path: r.file}).path
	}
	return f
}

func (r *runner) record(f checks.Failure) checks.Failure {
	f = r.tidy(f)
	r.failures.add(f, 0)
	r.pending++
	r.note()
	return f
}

const endedEarly = "the run ended before its summary"

// unfinished records why a run gave no counts, from what was printed since it began.
func (r *runner) unfinished() {
	r.record(r.inFile(r.lastWords(r.rest.since(r.begun), r.test)))
	r.broken, r.begun = true, 0
}

// counts sums the runs. Doubtful ones count only where nothing else explains a bad exit.
func (r *runner) counts(trusting bool) (c checks.Counts, counted bool) {
	trusting = trusting && !slices.ContainsFunc(r.tallies, func(t tally) bool { return !t.doubtful })
	for _, t := range r.tallies {
		if trusting || !t.doubtful {
			c, counted = sum(c, t.Counts), true
		}
	}
	return c, counted
}

// within reports whether all that was seen of r was printed during one run of outer.
func (r *runner) within(outer *runner) bool {
	return slices.ContainsFunc(outer.runs, func(run stretch) bool {
		return run.from < r.extent.from && r.extent.to < run.to
	})
}
