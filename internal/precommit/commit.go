package precommit

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
)

// commit holds git's index against the checks' inputs. Its lists are sorted.
type commit struct {
	project *engine.Project
	state   engine.State
	index   git.Index
	entries []git.Entry
	staged  []string
	// files gives the project's files.
	files func() []string
}

// openCommit looks at the index while the engine looks at the files.
func openCommit(ctx context.Context, p *engine.Project, root string) (*commit, error) {
	index, err := git.OpenIndex(ctx, root)
	if err != nil {
		return nil, err
	}
	c := &commit{project: p, index: index}
	c.files = sync.OnceValue(func() []string { return c.state.Snapshot.Files([]string{"**", "../**"}) })
	var gitErr error
	var asking sync.WaitGroup
	asking.Go(func() {
		if c.staged, gitErr = index.Staged(ctx); len(c.staged) > 0 {
			c.entries, gitErr = index.Entries(ctx)
		}
	})
	c.state, err = p.State(ctx)
	asking.Wait()
	return c, errors.Join(gitErr, err)
}

// isPretended recognises a hook that git did not start, as with `pre-commit run -a`
// or `lefthook run pre-commit` in CI. To skip every check there would pass anything.
func (c *commit) isPretended() bool {
	return os.Getenv("GIT_INDEX_FILE") == "" && (len(c.staged) == 0 || os.Getenv("PRE_COMMIT") != "")
}

// touched returns the checks that the commit bears on.
func (c *commit) touched(listed []*config.Check) []*config.Check {
	return slices.DeleteFunc(slices.Clone(listed), func(check *config.Check) bool {
		if command := check.Command(); command != nil && command.UsesFiles() {
			return !c.hasStagedFile(check)
		}
		return !slices.ContainsFunc(c.staged, c.bearsOn(check))
	})
}

// hasStagedFile reports whether {files} has anything to stand for. A deletion does not count.
func (c *commit) hasStagedFile(check *config.Check) bool {
	isInput, isOwnInput := c.project.IsInput(check), inputs.Matcher(check.Files)
	return slices.ContainsFunc(c.staged, func(path string) bool {
		i, kept := slices.BinarySearchFunc(c.entries, path, func(entry git.Entry, path string) int { return strings.Compare(entry.Path, path) })
		return kept && c.entries[i].Mode != git.ModeSubmodule && isOwnInput(path) && isInput(path)
	})
}

// bearsOn tests for an input of one of the checks, or a submodule that holds one.
func (c *commit) bearsOn(selected ...*config.Check) func(path string) bool {
	isInput := c.project.IsInput(selected...)
	return func(path string) bool {
		return isInput(path) || slices.ContainsFunc(below(c.files(), path), isInput)
	}
}

// differences returns the inputs of the checks that are not in the working tree
// as they are in the index: those that are staged too, and the others.
func (c *commit) differences(ctx context.Context, touched []*config.Check) (partial, other []string, err error) {
	if len(touched) == 0 {
		return nil, nil, nil
	}
	bears := c.bearsOn(touched...)
	suspects := slices.DeleteFunc(c.state.Snapshot.Unlike(c.entries), func(path string) bool { return !bears(path) })
	unstaged, err := c.index.Unstaged(ctx, suspects)
	for _, path := range unstaged {
		switch _, isStaged := slices.BinarySearch(c.staged, path); {
		case !bears(path):
		case isStaged:
			partial = append(partial, path)
		default:
			other = append(other, path)
		}
	}
	return partial, other, err
}

// below returns the paths in the folder dir.
func below(sorted []string, dir string) []string {
	first, _ := slices.BinarySearch(sorted, dir+"/")
	end, _ := slices.BinarySearch(sorted, dir+string('/'+1))
	return sorted[first:end]
}
