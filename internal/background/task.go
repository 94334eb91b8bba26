// Package background runs checks in a process of their own, the worker, which outlives the hook that starts it.
//
// A project has one task at a time, in .verify/background.json. A hook that wants other checks or
// other files than the task's replaces it and starts a new worker, and the old worker ends when it sees that.
package background

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/web"
)

const poll = 10 * time.Millisecond

// Order is what a hook wants done.
type Order struct {
	// Checks are all that the hook lists, and Lacking those without a result that it can use.
	Checks, Lacking []*config.Check
	// AfterEdit orders wait for the files to rest before the whole checks, and run those at low priority.
	AfterEdit bool
	Force     bool
	// Launch starts a process that calls Work with the task's id. exited is closed when that has ended.
	Launch func(id string) (exited <-chan struct{}, err error)
}

// Ensure starts a worker, unless one has the order in hand. It returns the worker's task.
func Ensure(s *state.State, order Order) (ensured store.Task, err error) {
	files := store.At(s.Config.Root)
	if task := files.Task(); (order.AfterEdit || !task.Unhurried) && order.isMetBy(s, task) {
		return task, nil
	}
	if _, err := files.Prepare(""); err != nil {
		return ensured, fmt.Errorf("cannot write to %s: %w", store.DirName, err)
	}
	saveErr := files.UpdateTask(func(task *store.Task) bool {
		if order.isMetBy(s, *task) {
			task.Unhurried = task.Unhurried && order.AfterEdit
		} else {
			files.CountWorkers()
			*task = order.replace(s, *task)
			err = order.start(files, task.ID)
		}
		ensured = *task
		return err == nil
	})
	if saveErr != nil {
		return ensured, fmt.Errorf("cannot write to %s: %w", store.DirName, saveErr)
	}
	return ensured, err
}

// isMetBy also holds after an edit for a last try that has ended with no result, because another would end the same way.
func (o Order) isMetBy(s *state.State, task store.Task) bool {
	if o.Force || !covers(task, s, o.Lacking) {
		return false
	}
	if task.Stage == store.StageDone {
		return o.AfterEdit && task.LastTry
	}
	return store.At(s.Config.Root).HasWorker(task.ID)
}

// covers reports whether the task wants the checks for their present files.
func covers(task store.Task, s *state.State, selected []*config.Check) bool {
	return !slices.ContainsFunc(selected, func(check *config.Check) bool { return task.Wanted[string(check.Key())] != s.FingerprintID(check) })
}

// IsPastQuick reports whether a worker has done the quick run of the present files, and gone on to the whole checks.
func IsPastQuick(s *state.State, selected []*config.Check) bool {
	files := store.At(s.Config.Root)
	task := files.Task()
	return task.Stage == store.StageWhole && covers(task, s, selected) && files.HasWorker(task.ID)
}

// replace returns the order's task. It takes over what a running task still has to do for the present files.
func (o Order) replace(s *state.State, old store.Task) store.Task {
	task := store.Task{ID: rand.Text(), Wanted: fingerprints(s, o.Checks), Unhurried: o.AfterEdit, Force: o.Force, Began: time.Now()}
	task.LastTry = old.Stage == store.StageDone && covers(old, s, o.Lacking)
	if old.Stage != store.StageDone && !o.Force && store.At(s.Config.Root).HasWorker(old.ID) {
		for _, check := range wantedBy(old, s.Config) {
			if id := s.FingerprintID(check); old.Wanted[string(check.Key())] == id {
				task.Wanted[string(check.Key())] = id
			}
		}
	}
	return task
}

// start returns once other hooks can see the worker.
func (o Order) start(files store.Store, id string) error {
	exited, err := o.Launch(id)
	for err == nil && !files.HasWorker(id) {
		select {
		case <-exited:
			return errors.New("the background run ended as it started")
		case <-time.After(time.Millisecond):
		}
	}
	return err
}

func fingerprints(s *state.State, selected []*config.Check) map[string]string {
	ids := make(map[string]string, len(selected))
	for _, check := range selected {
		ids[string(check.Key())] = s.FingerprintID(check)
	}
	return ids
}

func wantedBy(task store.Task, cfg *config.Config) []*config.Check {
	return slices.DeleteFunc(slices.Clone(cfg.Checks), func(check *config.Check) bool { return task.Wanted[string(check.Key())] == "" })
}

// Await returns once the background run has ended or isEnough holds. It returns false if ctx ends first.
func Await(ctx context.Context, root string, isEnough func(store.Task) bool) bool {
	for files := store.At(root); ; {
		// The task is read again, because a worker that has ended may have been replaced.
		if task := files.Task(); task.Stage == store.StageDone || isEnough(task) || !files.HasWorker(task.ID) && files.Task().ID == task.ID {
			return true
		}
		if web.Sleep(ctx, poll) != nil {
			return false
		}
	}
}

// Stop ends the background run, and returns once its processes have ended or ctx has.
func Stop(ctx context.Context, root string) {
	files := store.At(root)
	if task := files.Task(); task.ID == "" || task.Stage == store.StageDone {
		return
	}
	_ = files.UpdateTask(func(task *store.Task) bool { // a task that cannot be written is removed
		*task = store.Task{}
		return true
	})
	for workers := 1; workers > 0 && web.Sleep(ctx, poll) == nil; {
		_ = files.UpdateTask(func(*store.Task) bool { // it writes nothing
			workers = files.CountWorkers()
			return false
		})
	}
}
