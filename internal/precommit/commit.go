package precommit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
)

// commit holds git's changes against the checks' inputs.
type commit struct {
	project *engine.Project
	// staged and unstaged are sorted paths.
	staged, unstaged []string
	// files gives the project's files, sorted.
	files func() []string
}

func newCommit(p *engine.Project, snapshot *inputs.Snapshot, changes []git.Change) commit {
	staged, unstaged := map[string]bool{}, map[string]bool{}
	for _, change := range changes { // a file that was only removed from the index comes twice
		if change.Staged {
			staged[change.Path] = true
		}
		if change.Unstaged {
			unstaged[change.Path] = true
		}
	}
	return commit{
		project: p, staged: slices.Sorted(maps.Keys(staged)), unstaged: slices.Sorted(maps.Keys(unstaged)),
		files: sync.OnceValue(func() []string { return snapshot.Files([]string{"**", "../**"}) }),
	}
}

// stagedFiles is never nil, which would stand for every file.
func (c commit) stagedFiles() []string {
	return append([]string{}, c.staged...)
}

// touched returns the checks that the commit bears on.
func (c commit) touched(listed []*config.Check) []*config.Check {
	return slices.DeleteFunc(slices.Clone(listed), func(check *config.Check) bool {
		if command := check.Command(); command != nil && command.UsesFiles() {
			return !c.hasStagedFile(check)
		}
		return !slices.ContainsFunc(c.staged, c.bearsOn(check))
	})
}

// hasStagedFile reports whether {files} would stand for anything, or should
// have: a deletion gives it nothing, but a staged file that is gone from the
// working tree must not slip through.
func (c commit) hasStagedFile(check *config.Check) bool {
	isInput, isOwnInput := c.project.IsInput(check), inputs.Matcher(check.Inputs)
	return slices.ContainsFunc(c.staged, func(path string) bool {
		return isOwnInput(path) && isInput(path) && (has(c.unstaged, path) || has(c.files(), path))
	})
}

// bearsOn tests for an input of the check, or a submodule that holds one.
func (c commit) bearsOn(check *config.Check) func(path string) bool {
	isInput := c.project.IsInput(check)
	return func(path string) bool {
		return isInput(path) || slices.ContainsFunc(below(c.files(), path), isInput)
	}
}

// differences returns the inputs of the checks that are not in the working tree
// as they are in the index: those that are staged too, and the others.
func (c commit) differences(touched []*config.Check) (partial, other []string) {
	tests := make([]func(string) bool, len(touched))
	for i, check := range touched {
		tests[i] = c.bearsOn(check)
	}
	for _, path := range c.unstaged {
		switch {
		case !slices.ContainsFunc(tests, func(bears func(string) bool) bool { return bears(path) }):
		case has(c.staged, path):
			partial = append(partial, path)
		default:
			other = append(other, path)
		}
	}
	return partial, other
}

func has(sorted []string, path string) bool {
	_, found := slices.BinarySearch(sorted, path)
	return found
}

// below returns the paths in the folder dir.
func below(sorted []string, dir string) []string {
	first, _ := slices.BinarySearch(sorted, dir+"/")
	end, _ := slices.BinarySearch(sorted, dir+string('/'+1))
	return sorted[first:end]
}

func someOf(paths []string) string {
	const named = 3
	if len(paths) <= named {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:named-1], ", "), len(paths)-named+1)
}
