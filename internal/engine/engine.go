// Package engine runs a project's checks, and knows which results still hold.
package engine

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/textfile"
	"github.com/verify/verify/internal/toolchain"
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
	setups      []*setup
	options     inputs.Options
}

// Open prepares to run or read the checks. Results of another version are not fresh.
// It reads the commands and manifests, so a project is opened again after edits.
func Open(cfg *config.Config, version string) (*Project, error) {
	options := neverInputs(cfg)
	f := definer{
		config: cfg, version: version, surveyor: toolchain.NewSurveyor(cfg.Root), never: options.Excludes(),
		definitions: make(map[*config.Check]definition, len(cfg.Checks)), setups: map[string]*setup{}, lists: map[string][]string{},
	}
	err := f.defineAll()
	p := &Project{config: cfg, store: store.At(cfg.Root), definitions: f.definitions, setups: slices.Collect(maps.Values(f.setups)), options: options}
	p.options.Globs = slices.Collect(maps.Values(f.lists))
	for _, s := range p.setups {
		for _, folder := range s.Built {
			p.options.Built = append(p.options.Built, relative(cfg.Root, folder))
		}
	}
	return p, err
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
	commit, content, tracked := git.Committed(ctx, p.config.Root, p.configName())
	text, _ := textfile.Decode(content)
	return commit, tracked && text != p.config.Text
}

func (p *Project) scan(ctx context.Context) (*inputs.Snapshot, error) {
	options := p.options
	options.Facts = func() []inputs.Fact { return p.facts(ctx) }
	if dir, err := p.store.Prepare(""); err == nil {
		options.StateDir = dir
	}
	return inputs.Scan(ctx, options)
}

func (p *Project) facts(ctx context.Context) []inputs.Fact {
	var facts []inputs.Fact
	var observer toolchain.Observer
	for _, s := range p.setups {
		for _, f := range observer.Facts(ctx, s.Setup) {
			facts = append(facts, inputs.Fact{Group: s.group, Name: f.Name, Value: f.Value})
		}
	}
	return facts
}

func (p *Project) configName() string {
	return filepath.Base(p.config.File)
}

// neverInputs gives the options that leave out the reports and the loop's plan.
func neverInputs(cfg *config.Config) inputs.Options {
	options := inputs.Options{Root: cfg.Root}
	for _, check := range cfg.Checks {
		if command := check.Command(); command != nil {
			for _, report := range command.Report {
				options.Reports = append(options.Reports, path.Join(relative(cfg.Root, folderOf(cfg.Root, check)), report))
			}
		}
	}
	if plan := cfg.Loop.Plan; plan != "" {
		options.Exclude = append(options.Exclude, plan)
	}
	return options
}
