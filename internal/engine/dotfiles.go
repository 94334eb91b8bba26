package engine

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/reporters"
)

// publish writes the dotfiles of kinds whose locks this run holds.
func (r *run) publish(kinds ...checks.Kind) {
	for _, kind := range kinds {
		var err error
		if ofKind := r.config.OfKind(kind); len(ofKind) > 0 {
			err = r.store.WriteDotfile(kind, reporters.Summary(r.results(ofKind)))
		} else {
			err = r.store.RemoveDotfile(kind)
		}
		r.unsaved = cmp.Or(err, r.unsaved)
	}
}

// refresh leaves every dotfile true of the files as this run last saw them:
// a later check, or an edit, may have outdated any kind.
func (r *run) refresh(own []checks.Kind) {
	if len(r.planned) > 0 && len(own) > 1 {
		r.publish(own...)
	}
	for _, kind := range checks.Kinds() {
		if !slices.Contains(own, kind) && r.store.HasDotfile(kind) && r.locks.Try(kind) {
			r.load(kind)
			r.publish(kind)
		}
	}
}

// MendDotfiles rewrites those that say otherwise than the state, as after a
// configuration was put right, unless a run is at work on them.
func (s State) MendDotfiles() {
	r := &run{ledger: s.ledger, locks: s.ledger.store.Locks()}
	defer r.locks.Release()
	for _, kind := range checks.Kinds() {
		written, current := r.store.ReadDotfile(kind), reporters.Summary(checks.OfKind(s.Results, kind))
		if (written != "" || len(r.records[kind]) > 0) && gist(written) != gist(current) && r.locks.Try(kind) {
			r.load(kind)
			r.publish(kind)
		}
	}
}

// gist is a summary without its time, and whether it was cached.
func gist(summary string) string {
	heading, body, _ := strings.Cut(summary, "\n")
	_, stale, _ := strings.Cut(heading, "STALE")
	return stale + body
}

// Withdraw puts the reason why a kind cannot run in its dotfile, or removes
// that file when the kind has no checks.
func (p *Project) Withdraw(kind checks.Kind, cause error) {
	switch {
	case proc.Active(p.config.Root):
	case len(p.config.OfKind(kind)) == 0:
		_ = p.store.RemoveDotfile(kind) // the cause is the error to report
	default:
		Withdraw(p.config.File, []checks.Kind{kind}, cause)
	}
}

// Withdraw puts the reason why nothing can run in the dotfiles of the kinds,
// beside the configuration file. A harness may read them whatever the exit code.
func Withdraw(file string, kinds []checks.Kind, cause error) {
	s := store.At(filepath.Dir(file))
	for _, kind := range kinds {
		check := &config.Check{Kind: kind, Name: string(kind)}
		result := notRun(check, strings.ReplaceAll(cause.Error(), "\n", "; "))
		_ = s.WriteDotfile(kind, reporters.Summary([]checks.Result{result})) // the cause is the error to report
	}
}
