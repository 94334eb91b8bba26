package parse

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
	p.mu.Lock()
	defer p.mu.Unlock()
	failed, finished := false, len(p.packages) == 0
	for i, l := range p.lanes {
		if l.tests.IsRunning() {
			return Working
		}
		failed = failed || l.tests.HasReportedFailure()
		// Tasks that run side by side each have a lane. The first is their wrapper's.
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
