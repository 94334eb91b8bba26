package engine

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/store"
)

// A command that took less than this is run again at once when its result is in doubt.
const quickEnoughToRepeat = 30 * time.Second

// interval is what happened to some inputs between two scans. A thousand routes share one.
type interval struct {
	changed, rewritten []string
}

type intervalKey struct {
	before, after *inputs.Snapshot
	from, to      store.Fingerprint
}

func (r *run) interval(check *config.Check, before *inputs.Snapshot) interval {
	d := r.definitions[check]
	key := intervalKey{before, r.snapshot, d.fingerprint(before), d.fingerprint(r.snapshot)}
	key.from.Definition, key.to.Definition = "", ""
	if _, known := r.intervals[key]; !known || check.Command() != nil {
		r.intervals[key] = interval{d.disturbance(before, r.snapshot), d.files(inputs.Rewritten, before, r.snapshot)}
	}
	return r.intervals[key]
}

// doubt says why the record may not describe the project as it is now, and is empty if it does.
//
// An input that was written during the run and has its old content may have had
// another meanwhile, as under `git stash`. But a generator or formatter in the
// check looks the same. It is the check's own work if the next run does it too.
func (r *run) doubt(check *config.Check, before *inputs.Snapshot, record *store.Record) string {
	if err := cmp.Or(before.Unlisted(), r.snapshot.Unlisted()); err != nil {
		return unlistedMessage(err) + "; until then no result is reused"
	}
	during := r.interval(check, before)
	if len(during.changed) > 0 {
		return phrase.Some(during.changed) + " changed during the run; run again, and if a check writes there, have git ignore it or exclude it in inputs"
	}
	if r.partial(check) {
		return ""
	}
	record.Rewritten = nameHashes(during.rewritten)
	unexplained := r.unexplained(check, during.rewritten)
	if len(unexplained) == 0 && !r.moved {
		return ""
	}
	if _, repeated := r.repeats[check]; !repeated && isRepeatable(check, record.Results) {
		r.repeats[check], _ = r.record(check)
	}
	if len(unexplained) == 0 {
		return "git checked out, stashed or reset files during the run; run again"
	}
	return phrase.Some(unexplained) + " changed and changed back during the run; run again"
}

// unexplained leaves out the files that the check's last run rewrote too, or that another check is known to.
func (r *run) unexplained(check *config.Check, rewritten []string) []string {
	if len(rewritten) == 0 {
		return nil
	}
	expected := map[string]bool{}
	expect := func(record store.Record) {
		for hash := range strings.FieldsSeq(record.Rewritten) {
			expected[hash] = true
		}
	}
	previous, _ := r.record(check)
	expect(previous)
	for _, kind := range []checks.Kind{checks.Tests, checks.Lint} {
		for _, record := range r.stored(kind) {
			if record.Fingerprint != (store.Fingerprint{}) {
				expect(record)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(rewritten), func(name string) bool { return expected[nameHash(name)] })
}

func nameHash(name string) string {
	return digest([]byte(name))[:8]
}

func nameHashes(names []string) string {
	hashes := make([]string, len(names))
	for i, name := range names {
		hashes[i] = nameHash(name)
	}
	return strings.Join(hashes, " ")
}

// isRepeatable leaves out routes and pages, and what needs them, since a second request may not do the same.
func isRepeatable(check *config.Check, results []checks.Result) bool {
	return results[0].Duration < quickEnoughToRepeat &&
		!slices.ContainsFunc(config.WithNeeds([]*config.Check{check}), func(c *config.Check) bool { return c.Command() == nil })
}

// unlistedMessage keeps all that git said, since its last line is often the remedy.
func unlistedMessage(err error) string {
	return "git cannot list the files: " + strings.TrimPrefix(strings.Join(strings.Fields(err.Error()), " "), "git: ")
}
