package precommit

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/state"
)

// commit compares git's index with the checks' inputs. Its lists are sorted.
type commit struct {
	project *engine.Project
	options engine.Options
	state   *state.State
	index   git.Index
	entries []git.Entry
	staged  []string
	// configFile is the configuration's path as git has it, and redefined are
	// the checks whose settings the commit changes there.
	configFile string
	redefined  map[*config.Check]bool
	// files lists the project's files on first use.
	files func() []string
}

// everyFile also matches the inputs outside the project's root.
var everyFile = []string{"**", "../**"}

func openCommit(ctx context.Context, p *engine.Project, options engine.Options) (*commit, error) {
	index, err := git.OpenIndex(ctx, p.Config.Root)
	if err != nil {
		return nil, err
	}
	c := &commit{project: p, options: options, index: index, configFile: trackedName(p.Config)}
	if err := c.read(ctx); err != nil {
		return nil, err
	}
	return c, c.useStagedBaseline(ctx)
}

// read asks git about the index while the engine looks at the files.
func (c *commit) read(ctx context.Context) (err error) {
	c.files = sync.OnceValue(func() []string { return c.state.Snapshot.Files(everyFile) })
	var stagedErr, entriesErr error
	var queries sync.WaitGroup
	queries.Go(func() { c.entries, entriesErr = c.index.Entries(ctx) })
	queries.Go(func() {
		if c.staged, stagedErr = c.index.Staged(ctx); slices.ContainsFunc(c.staged, c.isConfig) {
			c.redefined = c.findRedefined(ctx)
		}
	})
	c.state, err = c.project.State(ctx)
	if queries.Wait(); len(c.staged) == 0 {
		c.entries = nil // a run by hand goes by the working files
	}
	return errors.Join(cmp.Or(stagedErr, entriesErr), err)
}

func (c *commit) isStaged(path string) bool {
	_, found := slices.BinarySearch(c.staged, path)
	return found
}

// isManualRun recognises a hook that git did not start, as with `pre-commit run -a` or
// `lefthook run pre-commit` in CI. Nothing is staged then, so every check would be skipped.
func (c *commit) isManualRun() bool {
	return os.Getenv("GIT_INDEX_FILE") == "" && (len(c.staged) == 0 || os.Getenv("PRE_COMMIT") != "")
}

// touched returns the checks whose inputs, settings or known failures the commit changes.
func (c *commit) touched(listed []*config.Check) []*config.Check {
	return slices.DeleteFunc(slices.Clone(listed), func(check *config.Check) bool {
		return !slices.ContainsFunc(c.staged, c.affects(check)) && !c.isStaged(checks.BaselineFile)
	})
}

// affects returns a test of whether a path can change the result of one of the checks:
// an input, a submodule that holds one, or the configuration if it redefines the check.
func (c *commit) affects(selected ...*config.Check) func(path string) bool {
	isInput := c.project.Loader.IsInput(selected...)
	redefined := slices.ContainsFunc(selected, func(check *config.Check) bool { return c.redefined[check] })
	return func(path string) bool {
		return redefined && c.isConfig(path) || isInput(path) || slices.ContainsFunc(filesIn(c.files(), path), isInput)
	}
}

// filesIn returns the paths below the folder dir.
func filesIn(sorted []string, dir string) []string {
	first, _ := slices.BinarySearch(sorted, dir+"/")
	end, _ := slices.BinarySearch(sorted, dir+string('/'+1))
	return sorted[first:end]
}
