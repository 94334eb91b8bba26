package background

import (
	"cmp"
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
	for number := 1; ; {
		p, err := w.Open()
		if err != nil {
			return err
		}
		switch err := w.runRound(ctx, p, number == maxRounds); {
		case errors.Is(err, engine.ErrDisplaced):
		case errors.Is(err, engine.ErrOutdated):
			number++
		default:
			return cmp.Or(w.finish(ctx, p), err)
		}
	}
}

// round is one try at a task, on the files that it began with.
type round struct {
	project *engine.Project
	state   *state.State
	request state.Request
	options engine.Options
	began   time.Time
}

func (w Worker) runRound(ctx context.Context, p *engine.Project, isLast bool) error {
	files, began := store.At(w.Root), time.Now()
	s, err := p.State(ctx)
	task := files.Task()
	if err != nil || task.ID != w.ID {
		return err
	}
	wanted := wantedBy(task, p.Config)
	// Nothing that changes files or data is stopped or repeated unasked.
	mayRepeat := !isLast && task.Unhurried && !task.LastTry && !slices.ContainsFunc(config.WithNeeds(wanted), func(check *config.Check) bool {
		return check.MayWrite() || p.Config.RewritesSources(check)
	})
	r := round{p, s, state.Request{Checks: wanted, Reuse: state.ReuseFresh, Force: task.Force}, engine.Options{Task: w.ID, EndIfOutdated: mayRepeat}, began}
	w.enter(store.StageQuick, s, wanted)
	p.SyncDotfiles(s)
	left, err := r.runQuick(ctx, task.Unhurried)
	if err != nil {
		return err
	}
	files.UpdateOwnTask(w.ID, func(task *store.Task) { task.Stage, task.Jobs = store.StageWhole, nil })
	if err := r.runWhole(ctx, left); err != nil {
		return err
	}
	return r.checkInputs(ctx)
}

// runQuick returns the checks that it has not run whole.
func (r round) runQuick(ctx context.Context, afterEdit bool) (left []*config.Check, err error) {
	choose := quick.Ahead
	if afterEdit {
		choose = quick.AfterEdit
	}
	request := choose(ctx, r.state, r.request)
	if proc.SetLowPriority(false); len(r.state.Plan(request)) > 0 {
		_, err = r.project.Run(ctx, request, r.options)
	}
	return slices.DeleteFunc(slices.Clone(r.request.Checks), func(check *config.Check) bool {
		return slices.Contains(request.Checks, check) && request.Parts[check].Part == nil
	}), err
}

// runWhole first lets the files rest, unless a hook is waiting for the results or comes to wait.
func (r round) runWhole(ctx context.Context, left []*config.Check) error {
	if len(left) == 0 {
		return nil
	}
	files := store.At(r.project.Config.Root)
	for time.Since(r.began) < rest && files.Task().Unhurried {
		if err := web.Sleep(ctx, taskPoll); err != nil {
			return err
		}
	}
	if err := r.checkInputs(ctx); err != nil {
		return err
	}
	proc.SetLowPriority(files.Task().Unhurried)
	r.request.Checks = left
	_, err := r.project.Run(ctx, r.request, r.options)
	return err
}

// checkInputs returns engine.ErrOutdated if the round may be repeated, and its inputs have been edited.
func (r round) checkInputs(ctx context.Context) error {
	if !r.options.EndIfOutdated {
		return nil
	}
	now, err := r.project.Loader.Scan(ctx)
	if err == nil && slices.ContainsFunc(r.request.Checks, func(check *config.Check) bool {
		return len(r.project.Loader.EditedBetween(check, r.state.Snapshot, now)) > 0
	}) {
		return engine.ErrOutdated
	}
	return err
}

func (w Worker) enter(stage store.Stage, s *state.State, wanted []*config.Check) {
	store.At(w.Root).UpdateOwnTask(w.ID, func(task *store.Task) {
		task.Stage, task.Began, task.Wanted, task.Jobs = stage, time.Now(), fingerprints(s, wanted), nil
	})
}

// finish leaves in the task the checks that every round failed to get a result for.
func (w Worker) finish(ctx context.Context, p *engine.Project) error {
	files := store.At(w.Root)
	if !files.HasTask() {
		return nil
	}
	s, err := p.State(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	w.Ended(s)
	if task := files.Task(); ctx.Err() == nil {
		w.enter(store.StageDone, s, slices.DeleteFunc(wantedBy(task, p.Config), func(check *config.Check) bool {
			return !task.Unhurried || s.Unchanged(check)
		}))
	}
	return ctx.Err()
}
