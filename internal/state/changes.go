package state

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/store"
)

// Changes is what happened to a check's inputs while it ran.
type Changes struct {
	// Edited names the files that differ or, if none does, the parts of the setup.
	Edited []string
	// Rewritten names the files that were written to and have their old content.
	Rewritten []string
}

type changesKey struct {
	before, after *inputs.Snapshot
	fingerprints  [2]store.Fingerprint
}

// ChangesSince compares the check's inputs in an earlier snapshot with those of now.
func (s *State) ChangesSince(check *config.Check, before *inputs.Snapshot) Changes {
	d := s.loader.definitions[check]
	from, to := d.fingerprint(before), d.fingerprint(s.Snapshot)
	key := changesKey{before, s.Snapshot, withoutDefinitions(from, to)}
	changes, cached := s.changes[key]
	if !cached || check.Command() != nil { // commands with the same inputs differ in what they may write
		changes = Changes{Rewritten: d.changedFiles(inputs.Rewritten, before, s.Snapshot)}
		if from != to {
			changes.Edited = d.editedDuringRun(before, s.Snapshot)
		}
		s.changes[key] = changes
	}
	return changes
}

// EditedBetween is the Edited of ChangesSince, for any two snapshots. It is safe for concurrent use.
func (l *Loader) EditedBetween(check *config.Check, before, after *inputs.Snapshot) []string {
	if d := l.definitions[check]; d.fingerprint(before) != d.fingerprint(after) {
		return d.editedDuringRun(before, after)
	}
	return nil
}

// editedDuringRun names what changed, except what the command itself is known to write.
func (d definition) editedDuringRun(before, after *inputs.Snapshot) []string {
	// Cargo, Bundler and uv write a missing lock file before they use it.
	lockFiles := []string{"**/Cargo.lock", "**/Gemfile.lock", "**/uv.lock", "../**/Cargo.lock", "../**/Gemfile.lock", "../**/uv.lock"}
	had, has := before.Files(lockFiles), after.Files(lockFiles)
	files := slices.DeleteFunc(d.changedFiles(inputs.Edited, before, after), func(file string) bool {
		return !slices.Contains(had, file) && slices.Contains(has, file)
	})
	if len(files) > 0 {
		return files
	}
	return slices.DeleteFunc(d.changedFacts(before, after), func(name string) bool {
		return slices.ContainsFunc(d.setups, func(s *setup) bool { return s.MayWrite(name) })
	})
}

// changedInputs names the files that differ or, if none does, the parts of the setup.
func (d definition) changedInputs(before, after *inputs.Snapshot) []string {
	if files := d.changedFiles(inputs.Changed, before, after); len(files) > 0 {
		return files
	}
	return d.changedFacts(before, after)
}

// changedFiles applies compare, such as inputs.Edited, to each list of globs.
func (d definition) changedFiles(compare func(before, after *inputs.Snapshot, globs []string) []string, before, after *inputs.Snapshot) []string {
	var names []string
	for _, globs := range d.inputs {
		names = append(names, compare(before, after, globs)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (d definition) changedFacts(before, after *inputs.Snapshot) []string {
	var names []string
	for _, s := range d.setups {
		names = append(names, inputs.ChangedFacts(before, after, s.group)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// InputWarnings reports the inputs of a check whose changes cannot be seen.
func (s *State) InputWarnings(check *config.Check) []string {
	if s.Snapshot.ListError() != nil {
		return nil
	}
	root := s.Config.Root
	var unmatched, warnings []string
	for _, glob := range check.Inputs {
		if !strings.HasPrefix(glob, "!") && !s.Snapshot.Matches(inputs.Widen(root, relative(root, workingDir(root, check)), []string{glob})) {
			unmatched = append(unmatched, glob)
		}
	}
	if check.UsesFiles() {
		for _, glob := range check.Files {
			if !strings.HasPrefix(glob, "!") && !slices.Contains(unmatched, glob) && !s.Snapshot.Matches([]string{glob}) {
				unmatched = append(unmatched, glob)
			}
		}
	}
	if len(unmatched) > 0 {
		warnings = append(warnings, fmt.Sprintf("inputs: no file matches %s; correct the glob, or changes go unseen", strings.Join(unmatched, ", ")))
	}
	if links := s.Snapshot.SkippedLinks(check.Inputs); len(links) > 0 {
		warnings = append(warnings, "inputs: too many files behind the link "+phrase.ShortList(links)+" to watch; exclude it, and list those that matter")
	}
	return warnings
}
