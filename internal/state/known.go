package state

import (
	"context"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/baseline"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/store"
)

// ChangedSincePass starts the warning that names what may have broken a check.
const ChangedSincePass = "changed since it last passed: "

// maxCompared is how many files are compared with HEAD to find which of their findings is new.
const maxCompared = 20

// Judge returns a check's results without the failures that the loader's baseline lists,
// and whether there were any. It is safe for concurrent use.
func (l *Loader) Judge(ctx context.Context, check string, isPart bool, results []checks.Result) (judged []checks.Result, hides bool) {
	if l.Baseline.ID == "" {
		return results, false
	}
	added := map[string][]int{}
	return l.Baseline.File().Judge(baseline.Run{Check: check, IsPart: isPart, AddedLines: func(file string) []int {
		if _, known := added[file]; !known && len(added) < maxCompared {
			added[file] = git.AddedLines(ctx, l.config.Root, file)
		}
		return added[file]
	}}, results)
}

// rejudge brings the records that another baseline judged in line with the loader's. That needs no run, as the file is no input.
func (s *State) rejudge(kind checks.Kind) {
	records := s.records[kind]
	for name, record := range records {
		changed := s.rejudgeRecord(kind, name, &record)
		if record.Partial != nil && s.rejudgeRecord(kind, name, record.Partial) || changed {
			records[name], s.rejudged[kind] = record, true
		}
	}
}

func (s *State) rejudgeRecord(kind checks.Kind, name string, record *store.Record) (changed bool) {
	if record.Baseline == s.loader.Baseline.ID || len(record.Results) == 0 {
		return false
	}
	unjudged := record.Results
	if record.HidesKnown {
		if unjudged = s.loader.store.Unjudged(s.Config.BaseName(), kind, name, *record); unjudged == nil {
			record.Fingerprint, record.NeedsRun = store.Fingerprint{}, true
			return true
		}
	}
	for i := range unjudged {
		unjudged[i].Known = checks.Known{}
	}
	judged, hides := s.loader.Judge(context.Background(), name, unjudged[0].Partial != nil, unjudged)
	if hides && !record.HidesKnown {
		record.Unjudged = unjudged
	}
	record.Results, record.HidesKnown, record.Baseline = judged, hides, s.loader.Baseline.ID
	for i, r := range judged {
		if r.Status == checks.Pass {
			judged[i].Warnings = slices.DeleteFunc(slices.Clone(r.Warnings), func(warning string) bool { return strings.HasPrefix(warning, ChangedSincePass) })
		} else if hides && slices.ContainsFunc(r.Failures, func(f checks.Failure) bool { return f.More > 0 }) {
			record.Fingerprint, record.NeedsRun = store.Fingerprint{}, true // that run did not keep every failure
		}
	}
	return true
}

// BaselineID identifies the version of checks.baseline by which the results are judged.
func (s *State) BaselineID() string {
	return s.loader.Baseline.ID
}

// Rejudged reports whether a kind's stored records go by another baseline than the working one, which the state has applied since.
func (s *State) Rejudged(kind checks.Kind) bool {
	return s.rejudged[kind] && s.GoesByWorkingBaseline()
}

// GoesByWorkingBaseline is false under --no-baseline, and if a hook or a loop goes by an earlier file.
func (s *State) GoesByWorkingBaseline() bool {
	return !s.loader.Baseline.IsOff && s.loader.Baseline.Warning == ""
}
