package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/store"
)

// Fingerprint identifies the check and its inputs as they are now.
func (s State) Fingerprint(check *config.Check) store.Fingerprint {
	return s.ledger.definitions[check].fingerprint(s.Snapshot)
}

// Commit is the id of HEAD, if there is one.
func (s State) Commit() string {
	return s.ledger.commit
}

// Recorded is the fingerprint that the check's last result describes. It is
// empty if the inputs changed during that run.
func (s State) Recorded(check *config.Check) (fingerprint store.Fingerprint, ok bool) {
	record, ok := s.ledger.record(check)
	return record.Fingerprint, ok
}

// Reusable reports whether a run of the checks would find nothing to do.
func (s State) Reusable(selected []*config.Check, reuse Reuse) bool {
	scratch := *s.ledger
	scratch.pending = map[*config.Check]string{}
	r := &run{Request: Request{Checks: selected, Reuse: reuse}, ledger: &scratch, left: map[checks.Kind]int{}}
	r.plan()
	return len(r.planned) == 0
}

// IsInput returns a test of whether a file, which need not exist, is an input
// of one of the checks or of what they need.
func (p *Project) IsInput(selected ...*config.Check) func(file string) bool {
	lists, named := map[string]bool{}, map[string]bool{}
	var matchers []func(string) bool
	for _, check := range selected {
		for _, globs := range p.definitions[check].inputs {
			if key := strings.Join(globs, "\x00"); !lists[key] {
				lists[key], matchers = true, append(matchers, inputs.Matcher(globs))
			}
		}
		for _, s := range p.definitions[check].setups {
			for _, file := range s.Files() {
				if !named[file] && strings.Contains(file, "*") {
					matchers = append(matchers, inputs.Matcher([]string{inputs.Escape(file)}))
				}
				named[file] = true
			}
		}
	}
	never := p.options.Excludes()
	return func(file string) bool {
		return named[file] || !never(file) && slices.ContainsFunc(matchers, func(matches func(string) bool) bool { return matches(file) })
	}
}

// Await returns once no other process runs the kinds of these checks.
func (p *Project) Await(ctx context.Context, selected []*config.Check) error {
	locks := p.store.Locks()
	defer locks.Release()
	return locks.Wait(ctx, kindsOf(config.WithNeeds(selected))...)
}
