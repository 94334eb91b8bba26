package parse

import "slices"

// Stage is how far a command has come, by its output so far.
type Stage int

const (
	// Working is any time but those below.
	Working Stage = iota
	// PartlyReported follows a runner's closing counts with a failure, where more may be under way.
	PartlyReported
	// Reported follows such counts when nothing is left for the runner but to exit.
	Reported
)

// Stage may be called while another goroutine writes.
func (p *Parser) Stage() Stage {
	p.writing.Lock()
	defer p.writing.Unlock()
	failed, finished := false, len(p.packages) == 0
	for i, l := range p.lanes {
		runners := l.runners()
		if slices.ContainsFunc(runners, func(r *runner) bool { return r.begun > 0 }) {
			return Working
		}
		failed = failed || l.reportedFailure(runners)
		// Tasks that run side by side each have a lane. The first is their wrapper's.
		finished = finished && (i == 0 || l.lastCounted > 0) && !l.countsInParts() && !startsLikeMocha(l.rest.since(l.lastCounted))
	}
	switch {
	case !failed:
		return Working
	case finished:
		return Reported
	default:
		return PartlyReported
	}
}

func (l *lane) reportedFailure(runners []*runner) bool {
	for _, reader := range l.tests {
		// Node counts only after each file's process has exited, so its first failure must do.
		switch r := reader.(type) {
		case *nodeTest:
			if len(r.tallies) == 0 && (r.body != nil || r.pending > 0) {
				return true
			}
		case *tap: // any other stream is over once its plan is met
			if r.counted.Failed > 0 && (r.ofNode || r.planned == r.points && slices.Contains(runners, r.state())) {
				return true
			}
		}
	}
	if len(runners) == 0 && len(l.documents.tallies) == 0 {
		lines := l.rest.lines()
		counts, _ := guessCounts(lines)
		return counts.Failed > 0 && (l.closesInFailure(lines) || len(l.titled(lines)) >= counts.Failed) && !startsLikeMocha(lines)
	}
	return slices.ContainsFunc(append(runners, &l.documents.runner), func(r *runner) bool {
		counts, _ := r.counts(false)
		return counts.Failed > 0 || r.broken && len(r.tallies) > 0
	})
}

// countsInParts holds for runners that give counts for each package or class, while others still run.
func (l *lane) countsInParts() bool {
	return slices.ContainsFunc(l.tests, func(reader testReader) bool {
		switch reader.(type) {
		case *goTest, *cargo, *surefire:
			return len(reader.state().tallies) > 0
		default:
			return false
		}
	})
}
