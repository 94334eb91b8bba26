package engine

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/store"
)

func (d definition) fingerprint(snapshot *inputs.Snapshot) store.Fingerprint {
	files, facts := make([]string, len(d.inputs)), make([]string, len(d.setups))
	for i, globs := range d.inputs {
		files[i] = snapshot.Digest(globs)
	}
	for i, s := range d.setups {
		facts[i] = snapshot.FactsDigest(s.group)
	}
	return store.Fingerprint{Definition: d.hash, Inputs: strings.Join(files, " "), Setup: strings.Join(facts, " ")}
}

// comparison names the files of a list of globs that differ between two snapshots.
type comparison func(before, after *inputs.Snapshot, globs []string) []string

// files applies a comparison to all the inputs.
func (d definition) files(compare comparison, before, after *inputs.Snapshot) []string {
	var names []string
	for _, globs := range d.inputs {
		names = append(names, compare(before, after, globs)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// facts names what differs of the setups. With skipOwn it leaves out what a command may change itself.
func (d definition) facts(before, after *inputs.Snapshot, skipOwn bool) []string {
	var names []string
	for _, s := range d.setups {
		names = append(names, inputs.ChangedFacts(before, after, s.group)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return skipOwn && slices.ContainsFunc(d.setups, func(s *setup) bool { return s.MayWrite(name) })
	})
}

// disturbance names what changed during a run, so that its result describes neither the start nor the end.
func (d definition) disturbance(before, after *inputs.Snapshot) []string {
	if d.fingerprint(before) == d.fingerprint(after) {
		return nil
	}
	// cargo, bundler and uv write a missing lock file as they start, and then go by it.
	locks := []string{"**/Cargo.lock", "**/Gemfile.lock", "**/uv.lock", "../**/Cargo.lock", "../**/Gemfile.lock", "../**/uv.lock"}
	had, has := before.Files(locks), after.Files(locks)
	files := slices.DeleteFunc(d.files(inputs.Edited, before, after), func(file string) bool {
		return !slices.Contains(had, file) && slices.Contains(has, file)
	})
	if len(files) > 0 {
		return files
	}
	return d.facts(before, after, true)
}
