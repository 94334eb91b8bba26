package engine

import (
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
)

// Reuse says which stored results may stand in for a run.
type Reuse int

const (
	// ReusePasses takes fresh passes of tests and linters.
	ReusePasses Reuse = iota
	// ReuseFresh takes any fresh result.
	ReuseFresh
	// ReuseNothing runs every check.
	ReuseNothing
)

const unfinished = "a run has started and not finished"

// plan picks the checks that may have to run. One whose need runs is among
// them, since that need may fail or change its inputs.
func (r *run) plan() {
	selected, doubtful := map[*config.Check]bool{}, map[*config.Check]bool{}
	for _, check := range r.Checks {
		selected[check] = true
	}
	var roots []*config.Check
	for _, check := range config.WithNeeds(r.Checks) {
		inDoubt := selected[check] || !r.lastPassed(check)
		doubtful[check] = inDoubt && !r.reusable(check, false) ||
			slices.ContainsFunc(check.Needs, func(need *config.Check) bool { return doubtful[need] })
		if selected[check] && doubtful[check] {
			roots = append(roots, check)
		}
	}
	r.schedule(roots)
}

// schedule plans the checks and their needs.
func (r *run) schedule(roots []*config.Check) {
	r.planned = config.WithNeeds(roots)
	r.needed = neededBy(r.planned)
	for _, check := range r.planned {
		r.left[check.Kind]++
		if !r.partial(check) {
			r.pending[check] = unfinished
		}
	}
}

// neededBy tells for each check that one of these needs whether it is a login.
func neededBy(planned []*config.Check) map[*config.Check]bool {
	needed := map[*config.Check]bool{}
	for _, check := range planned {
		for _, need := range check.Needs {
			needed[need] = needed[need] || need == check.Login
		}
	}
	return needed
}

// reusable reports whether the check's record can stand in for running it.
// Where a check that runs needs it, a pass must be one that leaves nothing to use.
func (r *run) reusable(check *config.Check, needed bool) bool {
	if r.Reuse == ReuseNothing || r.Reuse == ReusePasses && !check.Cache && r.locked.IsZero() {
		return false
	}
	record, ok := r.record(check)
	if !ok || !r.matches(check, record) || r.failedNeed(check, record) != nil {
		return false
	}
	passed := checks.Passed(record.Results)
	switch {
	case needed && passed && !check.Cache:
		return false
	case record.Finished.After(r.asked) && !record.Finished.After(r.locked): // it finished while this run waited
		return true
	case expired(check, record):
		return false
	default:
		return r.Reuse == ReuseFresh || passed && check.Cache
	}
}

func (r *run) isNeeded(check *config.Check) bool {
	_, needed := r.needed[check]
	return needed
}
