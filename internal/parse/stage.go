package parse

// Stage is how far a command has got, judging by its output so far.
type Stage int

const (
	// Working means that a run is in progress, or that no failure has been reported.
	Working Stage = iota
	// PartlyReported means that a runner has reported a failure, but more tests may be running.
	PartlyReported
	// Reported means that a runner has reported a failure and has nothing left to do but exit.
	Reported
)

// Stage returns the current stage. It may be called while another goroutine writes.
func (p *Parser) Stage() Stage {
	p.mu.Lock()
	defer p.mu.Unlock()
	failed, finished := false, len(p.packages) == 0
	for i, l := range p.lanes {
		if l.tests.IsRunning() {
			return Working
		}
		failed = failed || l.tests.HasReportedFailure()
		// The first lane may hold only a wrapper's lines, so it need not have counts.
		finished = finished && !l.tests.MayContinue(i > 0)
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
