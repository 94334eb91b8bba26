package state

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/baseline"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/textfile"
	"github.com/verify/verify/internal/toolchain"
)

// Loader reads the state of one configuration. It knows what each check depends
// on from the commands and manifests as they were when it was made, so make a new
// one after the project has been edited.
type Loader struct {
	// Baseline is the file by which results are judged. Set it before loading a state.
	Baseline baseline.Version

	config      *config.Config
	store       store.Store
	definitions map[*config.Check]definition
	servers     map[*config.Server]definition
	setups      []*setup
	scanOptions inputs.Options
}

// NewLoader works out what each check depends on. Results that another version
// of verify stored are never fresh.
func NewLoader(cfg *config.Config, version string) (*Loader, error) {
	options := excludeOutputs(cfg)
	b := definitionBuilder{
		config: cfg, version: version, analyzer: toolchain.NewAnalyzer(cfg.Root), isOutput: options.Excludes(),
		definitions: make(map[*config.Check]definition, len(cfg.Checks)), servers: map[*config.Server]definition{},
		setups: map[string]*setup{}, globLists: map[string][]string{},
	}
	if err := b.defineAll(); err != nil {
		return nil, err
	}
	options.Globs = slices.Collect(maps.Values(b.globLists))
	for _, s := range b.setups {
		for _, folder := range s.BuildFolders {
			options.Built = append(options.Built, relative(cfg.Root, folder))
		}
	}
	return &Loader{
		config: cfg, store: store.At(cfg.Root), definitions: b.definitions, servers: b.servers,
		setups: slices.Collect(maps.Values(b.setups)), scanOptions: options,
	}, nil
}

// excludeOutputs keeps report files, the baseline and the loop's plan from counting as inputs.
func excludeOutputs(cfg *config.Config) inputs.Options {
	options := inputs.Options{Root: cfg.Root, Exclude: []string{checks.BaselineFile}}
	for _, check := range cfg.Checks {
		if command := check.Command(); command != nil {
			for _, report := range command.Report {
				options.Reports = append(options.Reports, path.Join(relative(cfg.Root, workingDir(cfg.Root, check)), report))
			}
		}
	}
	if plan := cfg.Loop.Plan; plan != "" {
		options.Exclude = append(options.Exclude, plan)
	}
	return options
}

// Load reads the files, the last commit and the records of the preload kinds in
// parallel. Other records are read on first use. It takes no lock and saves no result.
func (l *Loader) Load(ctx context.Context, preload ...checks.Kind) (*State, error) {
	return l.load(ctx, preload, func(s *State) {
		committed := l.committed(ctx)
		if committed.TextID != "" && committed.TextID != store.TextID(l.config.Text) {
			s.warnings = append(s.warnings, l.config.BaseName()+" differs from the committed one")
		}
		warning := l.Baseline.Warning
		if s.Commit = committed.Commit; s.GoesByWorkingBaseline() && l.Baseline.ID != "" {
			warning = baseline.Growth(ctx, l.config.Root, s.Commit)
		}
		if warning != "" {
			s.warnings = append(s.warnings, warning)
		}
	})
}

// committed returns HEAD, with the configuration's TextID if HEAD has that file.
func (l *Loader) committed(ctx context.Context) store.Committed {
	last := l.store.Committed()
	if last.Config == l.config.File && git.IsAt(l.config.Root, last.Commit) {
		return last
	}
	commit, content, tracked := git.FileAtHead(ctx, l.config.Root, l.config.BaseName())
	if !tracked {
		return store.Committed{Commit: commit}
	}
	text, _ := textfile.Decode(content)
	now := store.Committed{Config: l.config.File, Commit: commit, TextID: store.TextID(text)}
	if now != last {
		l.store.SaveCommitted(now)
	}
	return now
}

// Glance is Load without the last commit, which may save starting git. Its results lack the warnings that depend on the commit.
func (l *Loader) Glance(ctx context.Context, preload ...checks.Kind) (*State, error) {
	return l.load(ctx, preload, func(*State) {})
}

func (l *Loader) load(ctx context.Context, preload []checks.Kind, readCommit func(*State)) (*State, error) {
	s := &State{
		Config: l.config, Pending: map[*config.Check]string{}, loader: l, loaded: time.Now(),
		records: map[checks.Kind]store.Records{}, rejudged: map[checks.Kind]bool{}, justRan: map[*config.Check]bool{},
		changeNames: map[[2]store.Fingerprint]string{}, changedSincePass: map[[2]store.Fingerprint][]string{}, changes: map[changesKey]Changes{},
		oldSnapshots: map[string]*inputs.Snapshot{}, replacedPrograms: map[string]string{},
	}
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() { readCommit(s) })
	reading.Go(func() {
		s.Reload(preload...)
		s.comparePaths()
	})
	return s, s.Rescan(ctx)
}

// Scan takes a snapshot of the files and setups as they are now.
func (l *Loader) Scan(ctx context.Context) (*inputs.Snapshot, error) {
	options := l.scanOptions
	options.Facts = func() []inputs.Fact { return l.observeSetups(ctx) }
	if dir, err := l.store.Prepare(""); err == nil {
		options.StateDir = dir
	}
	return inputs.Scan(ctx, options)
}

func (l *Loader) observeSetups(ctx context.Context) []inputs.Fact {
	var facts []inputs.Fact
	var observer toolchain.Observer
	for _, s := range l.setups {
		for _, f := range observer.Facts(ctx, s.Setup) {
			facts = append(facts, inputs.Fact{Group: s.group, Name: f.Name, Value: f.Value})
		}
	}
	return facts
}

// Fingerprint identifies a check's settings, and its inputs in a snapshot.
func (l *Loader) Fingerprint(check *config.Check, snapshot *inputs.Snapshot) store.Fingerprint {
	return l.definitions[check].fingerprint(snapshot)
}

// ReadsIndex reports whether the check's command looks at what git has staged.
func (l *Loader) ReadsIndex(check *config.Check) bool {
	return l.definitions[check].readsIndex
}

// IsInput returns a test of whether a file, which need not exist, is an input
// of one of the checks or of their needs.
func (l *Loader) IsInput(selected ...*config.Check) func(file string) bool {
	lists, named := map[string]bool{}, map[string]bool{}
	var matchers []func(string) bool
	for _, check := range selected {
		for _, globs := range l.definitions[check].inputs {
			if key := strings.Join(globs, "\x00"); !lists[key] {
				lists[key], matchers = true, append(matchers, inputs.Matcher(globs))
			}
		}
		for _, s := range l.definitions[check].setups {
			for _, file := range s.Files() {
				if !named[file] && strings.Contains(file, "*") {
					matchers = append(matchers, inputs.Matcher([]string{inputs.Escape(file)}))
				}
				named[file] = true
			}
		}
	}
	isOutput := l.scanOptions.Excludes()
	return func(file string) bool {
		return named[file] || !isOutput(file) && slices.ContainsFunc(matchers, func(matches func(string) bool) bool { return matches(file) })
	}
}
