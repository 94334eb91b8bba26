package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/reporters"
)

// publish writes the dotfiles of the kinds, and removes those of kinds with no
// checks. The caller holds their locks. It tries all, and returns the last error.
func publish(s *state.State, kinds ...checks.Kind) (err error) {
	files := store.At(s.Config.Root)
	for _, kind := range kinds {
		if len(s.Config.OfKind(kind)) > 0 {
			err = cmp.Or(files.WriteDotfile(kind, summary(s, kind)), err)
		} else {
			err = cmp.Or(files.RemoveDotfile(kind), err)
		}
	}
	return err
}

func summary(s *state.State, kind checks.Kind) string {
	return reporters.Summary(s.Results(s.Config.OfKind(kind)...))
}

// publishIfFree publishes a kind's stored results, unless another run holds its lock.
func publishIfFree(s *state.State, locks *store.Locks, kind checks.Kind) error {
	if !locks.Try(kind) {
		return nil
	}
	s.Reload(kind)
	saveRejudged(s, kind)
	return publish(s, kind)
}

// saveRejudged spares later hooks the work of applying a changed baseline. The caller holds the kind's lock.
func saveRejudged(s *state.State, kind checks.Kind) {
	if s.Rejudged(kind) {
		_ = store.At(s.Config.Root).Save(s.Config.BaseName(), kind, s.Records(kind)) // the next run reports what cannot be written
	}
}

// publishOthers updates the dotfiles of the kinds that did not run, which an edit may have made stale.
func publishOthers(s *state.State, locks *store.Locks, ran []checks.Kind) (err error) {
	for _, kind := range checks.Kinds() {
		if !slices.Contains(ran, kind) && store.At(s.Config.Root).HasDotfile(kind) {
			err = cmp.Or(publishIfFree(s, locks, kind), err)
		}
	}
	return err
}

// SyncDotfiles rewrites the dotfiles that disagree with the state, as they do
// after a broken configuration was fixed.
func (p *Project) SyncDotfiles(s *state.State) {
	if !s.GoesByWorkingBaseline() {
		return
	}
	locks := p.store.Locks()
	defer locks.Release()
	for _, kind := range checks.Kinds() {
		written := p.store.ReadDotfile(kind)
		if s.Rejudged(kind) || (written != "" || slices.ContainsFunc(p.Config.OfKind(kind), s.HasResults)) && withoutHeading(written) != withoutHeading(summary(s, kind)) {
			_ = publishIfFree(s, locks, kind) // the next run reports what cannot be written
		}
	}
}

// withoutHeading drops a summary's first line, which has its time, but keeps the reason why it is stale.
func withoutHeading(summary string) string {
	heading, body, _ := strings.Cut(summary, "\n")
	_, stale, _ := strings.Cut(heading, "STALE")
	return stale + body
}

// publishStale marks outdated dotfiles as stale, in case this run is killed while it
// waits for its locks. It needs no lock, because it only writes summaries that are not fresh.
func (p *Project) publishStale(s *state.State, kinds []checks.Kind) {
	for _, kind := range kinds {
		if written := p.store.ReadDotfile(kind); !s.Fresh(p.Config.OfKind(kind)...) && written != "" && !strings.Contains(written, unfinished) {
			_ = publish(s, kind) // the run reports what it cannot write
		}
	}
}

// WriteErrorDotfile puts the reason why a kind cannot run in its dotfile, or
// removes that file if the kind has no checks.
func (p *Project) WriteErrorDotfile(kind checks.Kind, cause error) {
	if len(p.Config.OfKind(kind)) > 0 {
		WriteErrorDotfiles(p.Config.Root, []checks.Kind{kind}, cause)
	} else if !proc.InsideCheck(p.Config.Root) {
		_ = p.store.RemoveDotfile(kind) // cause is the error to report
	}
}

// WriteErrorDotfiles puts the reason why nothing can run in the dotfiles of the
// kinds, because a harness may read them whatever the exit code. Inside one of the
// project's own checks it does nothing, because the outer run owns the dotfiles.
func WriteErrorDotfiles(root string, kinds []checks.Kind, cause error) {
	if proc.InsideCheck(root) {
		return
	}
	for _, kind := range kinds {
		result := state.NotRun(&config.Check{Kind: kind, Name: string(kind)}, strings.ReplaceAll(cause.Error(), "\n", "; "))
		_ = store.At(root).WriteDotfile(kind, reporters.Summary([]checks.Result{result})) // cause is the error to report
	}
}
