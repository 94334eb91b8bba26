package store

import (
	"maps"
	"path/filepath"
	"time"

	"github.com/verify/verify/checks"
)

func (s Store) failedPath(kind checks.Kind) string {
	return filepath.Join(s.Dir(), resultsFolder, string(kind)+".failed.json")
}

// LastFailed says when each check of a kind last failed in the past week, even one that has been removed since.
func (s Store) LastFailed(kind checks.Kind) map[string]time.Time {
	if times := readJSON[map[string]time.Time](s.failedPath(kind)); times != nil {
		return times
	}
	return map[string]time.Time{}
}

// NoteFailed records that the named checks have just failed. The caller holds the kind's lock, and reports a store that cannot be written.
func (s Store) NoteFailed(kind checks.Kind, names []string) {
	if len(names) == 0 {
		return
	}
	times, now := s.LastFailed(kind), time.Now()
	maps.DeleteFunc(times, func(_ string, at time.Time) bool { return now.Sub(at) > logMaxAge })
	for _, name := range names {
		times[name] = now
	}
	_ = s.writeJSON(s.failedPath(kind), times)
}
