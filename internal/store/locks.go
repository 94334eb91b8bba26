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
	store Store
	held  map[string]*flock.Flock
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

// Queue takes the locks of the kinds as they come free. From when isUrgent first
// holds, their holder can see it with HasWaiters.
func (l *Locks) Queue(ctx context.Context, isUrgent func() bool, kinds ...checks.Kind) error {
	for visible := false; !l.Try(kinds...); {
		if !visible && isUrgent() {
			visible = true
			for _, name := range lockNames(kinds) {
				queueLock := l.store.lockFile(name + "-queue")
				defer queueLock.Close()
				queueLock.TryRLockContext(ctx, lockRetry) //nolint:errcheck // without it the wait is only longer
			}
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
	return nil
}

// WaitLast takes the locks of the kinds once all are free and nobody queues for them. Until then it holds none.
func (l *Locks) WaitLast(ctx context.Context, kinds ...checks.Kind) error {
	for l.store.HasWaiters(kinds...) || !l.Try(kinds...) {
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

// HasWaiters reports whether another process is queueing for one of the kinds.
func (s Store) HasWaiters(kinds ...checks.Kind) bool {
	return slices.ContainsFunc(lockNames(kinds), func(name string) bool {
		queueLock := s.lockFile(name + "-queue")
		defer queueLock.Close()
		locked, err := queueLock.TryLock()
		return !locked && err == nil
	})
}

// Release gives up every lock.
func (l *Locks) Release() {
	for _, lock := range l.held {
		lock.Close()
	}
	clear(l.held)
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
