package store

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Task describes the project's one background run. Its worker ends when the task has another ID.
type Task struct {
	ID string `json:"id"`
	// Wanted has the key of each check to run, with the fingerprint that it is wanted for.
	Wanted map[string]string `json:"wanted"`
	// Unhurried is set while nobody waits for the whole checks.
	Unhurried bool `json:"unhurried,omitempty"`
	Force     bool `json:"force,omitempty"`
	// LastTry is set if the task before got no result for the same files.
	LastTry bool  `json:"last_try,omitempty"`
	Stage   Stage `json:"stage"`
	// Began is when the work on these files began.
	Began time.Time `json:"began"`
	// Jobs has the key of each check of the run under way, with the id of its job, or "" once that is saved.
	Jobs map[string]string `json:"jobs,omitempty"`
}

// Remaining counts the jobs that have not been saved.
func (t Task) Remaining() (n int) {
	for _, id := range t.Jobs {
		if id != "" {
			n++
		}
	}
	return n
}

// Stage is how far a task has come.
type Stage int

// The stages, in order.
const (
	StageQuick Stage = iota
	StageWhole
	StageDone
)

func (s Store) taskPath() string {
	return filepath.Join(s.Dir(), "background.json")
}

// Task returns the zero Task if there is none.
func (s Store) Task() Task {
	return readJSON[Task](s.taskPath())
}

// HasTask is false once .verify/ has been deleted, when a worker should write nothing more.
func (s Store) HasTask() bool {
	_, err := os.Lstat(s.taskPath())
	return err == nil
}

// UpdateTask changes the task while no other process does. It is saved if change returns true.
func (s Store) UpdateTask(change func(*Task) bool) error {
	defer s.lockBriefly("task")()
	task := s.Task()
	if !change(&task) {
		return nil
	}
	return s.writeJSON(s.taskPath(), task)
}

// UpdateOwnTask changes the task, unless another has replaced it. If that cannot be saved, the task is gone, and its worker ends.
func (s Store) UpdateOwnTask(id string, change func(*Task)) {
	_ = s.UpdateTask(func(task *Task) bool {
		isOwn := task.ID == id
		if isOwn {
			change(task)
		}
		return isOwn
	})
}

const workerLock = "worker-"

// HoldWorker shows that this process works on a task, until it ends or calls release.
func (s Store) HoldWorker(ctx context.Context, id string) (release func()) {
	lock := s.lockFile(workerLock + filepath.Base(id))
	lock.TryLockContext(ctx, lockRetry) //nolint:errcheck // without it, the next hook replaces this worker
	return func() { lock.Close() }
}

// HasWorker reports whether a process works on the task.
func (s Store) HasWorker(id string) bool {
	return id != "" && s.isLocked(workerLock+filepath.Base(id), (*flock.Flock).TryRLock)
}

// CountWorkers includes those that are ending, and removes the lock files of those that have ended.
// Call it in UpdateTask, so that none is starting.
func (s Store) CountWorkers() (n int) {
	dir := filepath.Join(s.Dir(), locksFolder)
	names, _ := fs.Glob(os.DirFS(dir), workerLock+"*")
	for _, name := range names {
		if s.HasWorker(strings.TrimPrefix(name, workerLock)) {
			n++
		} else {
			os.Remove(filepath.Join(dir, name))
		}
	}
	return n
}
