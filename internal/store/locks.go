package store

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/verify/verify/checks"
)

const (
	locksFolder = "locks"
	waitersLock = "waiters"
	lockRetry   = 15 * time.Millisecond
	// briefWait is longer than any update of a small file, so its holder has probably been suspended.
	briefWait = 10 * time.Second
)

// lockNames are sorted, so that two runs cannot deadlock. Routes and pages share
// a lock, because some dev servers refuse to run twice.
func lockNames(kinds []checks.Kind) []string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		if kind == checks.DOM {
			kind = checks.Routes
		}
		names[i] = string(kind)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Locks gives one process the right to run and record some kinds. The system
// releases it when that process dies.
type Locks struct {
	store     Store
	held      map[string]*flock.Flock
	isVisible bool
}

// Locks returns an empty set of locks.
func (s Store) Locks() *Locks {
	return &Locks{store: s, held: map[string]*flock.Flock{}}
}

// Try takes the locks of the kinds in order, and stops at one that another process holds.
// A lock file that cannot be made, as in a read-only project, counts as acquired.
func (l *Locks) Try(kinds ...checks.Kind) bool {
	for _, name := range lockNames(kinds) {
		if l.held[name] != nil {
			continue
		}
		lock := l.store.lockFile(name)
		if locked, err := lock.TryLock(); !locked && err == nil {
			return false
		}
		l.held[name] = lock
	}
	return true
}

// Queue takes the locks of the kinds as they come free. Once isUrgent holds, it asks background runs to end.
func (l *Locks) Queue(ctx context.Context, isUrgent func() bool, kinds ...checks.Kind) error {
	for !l.Try(kinds...) {
		if !l.isVisible && isUrgent() {
			l.becomeVisible(ctx)
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Displace returns once no background run has a job of any kind, and keeps it so until Release.
// Checks of different kinds may want the same port, database or build folder.
func (l *Locks) Displace(ctx context.Context) error {
	l.becomeVisible(ctx)
	for task := l.store.Task(); task.Remaining() > 0 && l.store.HasWorker(task.ID); task = l.store.Task() {
		if err := pause(ctx); err != nil {
			return err
		}
	}
	return nil
}

// becomeVisible makes HasWaiters hold, for every kind.
func (l *Locks) becomeVisible(ctx context.Context) {
	if l.isVisible {
		return
	}
	l.isVisible = true
	lock := l.store.lockFile(waitersLock)
	lock.TryRLockContext(ctx, time.Millisecond) //nolint:errcheck // without it the wait is only longer
	l.held[waitersLock] = lock
}

// WaitLast takes the locks of the kinds once all are free and no foreground run wants it to wait. Until then it holds none.
func (l *Locks) WaitLast(ctx context.Context, kinds ...checks.Kind) error {
	for l.store.HasWaiters() || !l.Try(kinds...) {
		l.Release()
		if err := pause(ctx); err != nil {
			return err
		}
	}
	return nil
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(lockRetry):
		return nil
	}
}

// HasWaiters reports whether a foreground run wants background runs to end.
func (s Store) HasWaiters() bool {
	return s.isLocked(waitersLock, (*flock.Flock).TryLock)
}

// isLocked creates nothing, because a background run calls it all the time, even while the project is being deleted.
func (s Store) isLocked(name string, try func(*flock.Flock) (bool, error)) bool {
	lock := flock.New(filepath.Join(s.Dir(), locksFolder, name), flock.SetFlag(os.O_RDWR))
	defer lock.Close()
	locked, err := try(lock)
	return !locked && err == nil
}

// Release gives up every lock.
func (l *Locks) Release() {
	for _, lock := range l.held {
		lock.Close()
	}
	clear(l.held)
	l.isVisible = false
}

// lockBriefly guards the update of one file. After briefWait it goes on without the lock, because a hook must answer.
func (s Store) lockBriefly(name string) (release func()) {
	ctx, cancel := context.WithTimeout(context.Background(), briefWait)
	defer cancel()
	lock := s.lockFile(name)
	lock.TryLockContext(ctx, time.Millisecond) //nolint:errcheck // the write reports a folder that cannot be used
	return func() { lock.Close() }
}

func (s Store) lockFile(name string) *flock.Flock {
	dir, _ := s.Prepare(locksFolder) // a failure shows when the lock is taken
	path := filepath.Join(dir, name)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		os.RemoveAll(path)
	}
	return flock.New(path)
}
