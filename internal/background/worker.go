package background

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/quick"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/web"
)

const (
	// rest is how long the files must stay as they are before the whole checks run after an edit.
	rest     = 2 * time.Second
	taskPoll = 50 * time.Millisecond
	// maxRounds limits how often a worker begins again by itself. A check that changes its own inputs would never end.
	maxRounds = 3
)

var errReplaced = errors.New("the task was replaced")

// Worker does one task.
type Worker struct {
	Root, ID string
	// Open reads the configuration, which may change between rounds.
	Open func() (*engine.Project, error)
	// Ended is called with the state after the last round, however that ended.
	Ended func(*state.State)
}

// Work runs the quick parts of the task's checks, and then the whole checks. It begins again
// after another run has displaced it, and after an edit also when their inputs change.
func (w Worker) Work(ctx context.Context) error {
	files := store.At(w.Root)
	defer files.HoldWorker(ctx, w.ID)()
	files.UpdateOwnTask(w.ID, func(*store.Task) {}) // the hook holds the task until it has seen this worker
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for files.Task().ID == w.ID {
			if web.Sleep(ctx, taskPoll) != nil {
				return
			}
		}
		cancel(errReplaced)
	}()
	for round := 1; ; {
		p, err := w.Open()
		if err != nil {
			return err
		}
		switch err := w.round(ctx, p, round == maxRounds); {
		case errors.Is(err, engine.ErrDisplaced):
		case errors.Is(err, engine.ErrOutdated):
			round++
		default:
			return w.finish(ctx, p)
		}
	}
}

func (w Worker) round(ctx context.Context, p *engine.Project, isLast bool) error {
	files, began := store.At(w.Root), time.Now()
	s, err := p.State(ctx)
	task := files.Task()
	if err != nil || task.ID != w.ID {
		return err
	}
	request := state.Request{Checks: wantedBy(task, p.Config), Reuse: state.ReuseFresh, Force: task.Force}
	// Nothing that changes files or data is stopped or repeated unasked.
	mayRepeat := !isLast && task.Unhurried && !task.LastTry && !slices.ContainsFunc(config.WithNeeds(request.Checks), func(check *config.Check) bool {
		return check.MayWrite() || p.Config.RewritesSources(check)
	})
	options := engine.Options{Task: w.ID, EndIfOutdated: mayRepeat}
	w.enter(store.StageQuick, s, request.Checks)
	p.SyncDotfiles(s)
	choose := quick.Ahead
	if task.Unhurried {
		choose = quick.AfterEdit
	}
	first := choose(ctx, s, request)
	if proc.SetLowPriority(false); len(s.Plan(first)) > 0 {
		if _, err := p.Run(ctx, first, options); err != nil {
			return err
		}
	}
	files.UpdateOwnTask(w.ID, func(task *store.Task) { task.Stage, task.Jobs = store.StageWhole, nil })

	isEdited := func(ctx context.Context) bool {
		now, err := p.Loader.Scan(ctx)
		return err == nil && slices.ContainsFunc(request.Checks, func(check *config.Check) bool {
			return len(p.Loader.EditedBetween(check, s.Snapshot, now)) > 0
		})
	}
	wholeChecks := request
	wholeChecks.Checks = slices.DeleteFunc(slices.Clone(request.Checks), func(check *config.Check) bool {
		return slices.Contains(first.Checks, check) && first.Parts[check].Part == nil
	})
	if len(wholeChecks.Checks) > 0 {
		for time.Since(began) < rest && files.Task().Unhurried && web.Sleep(ctx, taskPoll) == nil {
		}
		if mayRepeat && isEdited(ctx) {
			return engine.ErrOutdated
		}
		proc.SetLowPriority(files.Task().Unhurried)
		if _, err := p.Run(ctx, wholeChecks, options); err != nil {
			return err
		}
	}
	if mayRepeat && isEdited(ctx) {
		return engine.ErrOutdated
	}
	return nil
}

func (w Worker) enter(stage store.Stage, s *state.State, wanted []*config.Check) {
	store.At(w.Root).UpdateOwnTask(w.ID, func(task *store.Task) {
		task.Stage, task.Began, task.Wanted, task.Jobs = stage, time.Now(), fingerprints(s, wanted), nil
	})
}

// finish leaves in the task the checks that every round failed to get a result for.
func (w Worker) finish(ctx context.Context, p *engine.Project) error {
	if !store.At(w.Root).HasTask() {
		return nil
	}
	interrupted := ctx.Err() != nil
	s, err := p.State(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	w.Ended(s)
	if task := store.At(w.Root).Task(); !interrupted {
		w.enter(store.StageDone, s, slices.DeleteFunc(wantedBy(task, p.Config), func(check *config.Check) bool {
			return !task.Unhurried || s.Unchanged(check)
		}))
	}
	return nil
}
