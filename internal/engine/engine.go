// Package engine runs a project's checks, and knows which results still hold.
package engine

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/textfile"
)

var (
	// ErrNested refuses a run that would wait for the run that started it.
	ErrNested = errors.New("a check of this project runs verify itself\nhint: have its `run` call the test runner or linter directly")
	// ErrBusy ends a background run that would have had to queue, or that gave way.
	ErrBusy = errors.New("another run of these checks is under way")
)

// Project is a configuration together with its stored results.
type Project struct {
	config      *config.Config
	store       store.Store
	definitions map[*config.Check]definition
}

// Open prepares to run or read the checks. Results of another version are not fresh.
func Open(cfg *config.Config, version string) (*Project, error) {
	definitions, err := define(cfg, version)
	return &Project{config: cfg, store: store.At(cfg.Root), definitions: definitions}, err
}

// State returns the last result of every check, fresh or stale. It runs no
// check and takes no lock.
func (p *Project) State(ctx context.Context) (State, error) {
	l, err := p.openLedger(ctx, checks.Kinds()...)
	if err != nil {
		return State{}, err
	}
	return State{Results: l.results(p.config.Checks), Snapshot: l.snapshot, ledger: l}, nil
}

// State is what is known of a project at one moment.
type State struct {
	Results  []checks.Result
	Snapshot *inputs.Snapshot
	ledger   *ledger
}

// Fresh reports whether each of the checks has a fresh result.
func (s State) Fresh(selected []*config.Check) bool {
	for _, check := range selected {
		if !s.ledger.fresh(check) {
			return false
		}
	}
	return true
}

// Of returns the results of some of the checks.
func (s State) Of(selected []*config.Check) []checks.Result {
	return s.ledger.results(selected)
}

// openLedger looks at the files, the last commit and the kinds' records at once.
func (p *Project) openLedger(ctx context.Context, kinds ...checks.Kind) (*ledger, error) {
	l := newLedger(p)
	var others sync.WaitGroup
	others.Go(func() { l.commit, l.configEdited = p.lastCommit(ctx) })
	others.Go(func() { l.load(kinds...) })
	snapshot, err := p.scan(ctx)
	others.Wait()
	l.snapshot = snapshot
	return l, err
}

func (p *Project) lastCommit(ctx context.Context) (commit string, configEdited bool) {
	commit, content, tracked := git.Committed(ctx, p.config.Root, filepath.Base(p.config.File))
	text, _ := textfile.Decode(content)
	return commit, tracked && text != p.config.Text
}

func (p *Project) scan(ctx context.Context) (*inputs.Snapshot, error) {
	options := p.scanOptions()
	if dir, err := p.store.Prepare(""); err == nil {
		options.StateDir = dir
	}
	return inputs.Scan(ctx, options)
}

func (p *Project) scanOptions() inputs.Options {
	options := inputs.Options{Root: p.config.Root}
	var globs globLists
	for _, check := range p.config.Checks {
		globs.add(check.Inputs, check.Files)
		if command := check.Command(); command != nil {
			for _, report := range command.Report {
				options.Reports = append(options.Reports, path.Join(filepath.ToSlash(command.Dir), report))
			}
		}
	}
	if plan := p.config.Loop.Plan; plan != "" {
		options.Exclude = append(options.Exclude, plan)
	}
	options.Globs = globs
	return options
}
