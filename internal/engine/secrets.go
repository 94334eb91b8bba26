package engine

import (
	"io"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/store"
)

// Secrets collects the secrets of a configuration, and of any further commands.
func Secrets(cfg *config.Config, commands ...redact.Command) *redact.Project {
	folder := func(dir string) string { return proc.Command{Root: cfg.Root, Dir: dir}.Folder() }
	for _, server := range cfg.Servers {
		commands = append(commands, redact.Command{Folder: folder(server.Dir), Script: server.Run, Env: server.Env})
	}
	secrets := slices.Clone(cfg.Secrets)
	var previous any
	for _, check := range cfg.Checks {
		if command := check.Command(); command != nil {
			commands = append(commands, redact.Command{Folder: folder(command.Dir), Script: command.Run, Args: command.Args, Env: command.Env})
		}
		if script := check.Source.PathsFrom; script != "" {
			commands = append(commands, redact.Command{Folder: cfg.Root, Script: script})
		}
		secrets = append(secrets, redact.Issued(check.Source.Path+check.Source.Sitemap)...)
		if settings, ok := check.Settings.(*route.Settings); ok && check.Settings != previous { // the paths of a table share them
			secrets = append(secrets, redact.Issued("?"+settings.Body)...)
			for _, name := range slices.Sorted(maps.Keys(settings.Headers)) {
				// What a variable put into it is known, and the text around that may be the mistake.
				if value := settings.Headers[name]; redact.String(value, cfg.Secrets) == redact.String(value, nil) {
					secrets = append(secrets, redact.OfVariable(name, value)...)
				}
			}
		}
		previous = check.Settings
	}
	project := redact.NewProject(cfg.Root, commands)
	project.Add(secrets...)
	return project
}

// runSecrets are the secrets of one run. Some become known only after a log has
// got them: a login's cookies, and those of an .env file that a command writes.
type runSecrets struct {
	root string
	// project is read on first use, since a run may reuse every result.
	project func() *redact.Project
	// atStart is how many it had then.
	atStart   int
	isFixture func(value string) bool

	mu sync.Mutex
	// logged holds the kinds that have opened a log.
	logged map[string]bool
}

func newRunSecrets(cfg *config.Config) *runSecrets {
	s := &runSecrets{root: cfg.Root, isFixture: redact.Fixtures(cfg.Root), logged: map[string]bool{}}
	s.project = sync.OnceValue(func() *redact.Project {
		project := Secrets(cfg)
		s.atStart = len(project.Secrets())
		return project
	})
	return s
}

func (s *runSecrets) known() []string      { return s.project().Secrets() }
func (s *runSecrets) add(secrets []string) { s.project().Add(secrets...) }
func (s *runSecrets) refresh()             { s.project().Refresh() }

// fixturesOf is nil but for tests, whose made-up credentials stay readable.
func (s *runSecrets) fixturesOf(kind checks.Kind) func(value string) bool {
	if kind == checks.Tests {
		return s.isFixture
	}
	return nil
}

func (s *runSecrets) redactor(kind checks.Kind) redact.Redactor {
	return redact.New(s.known(), s.fixturesOf(kind))
}

// maxIssued bounds what an app costs that hands out a new token with each of
// thousands of answers. Each result still masks those of its own answer.
const maxIssued = 256

func (s *runSecrets) addIssued(secrets []string) {
	if len(s.known())-s.atStart < maxIssued {
		s.add(secrets)
	}
}

// tracking notes which logs redactLogs has to go over.
func (s *runSecrets) tracking(openLog func(kind, name string) io.WriteCloser) func(kind, name string) io.WriteCloser {
	return func(kind, name string) io.WriteCloser {
		log := openLog(kind, name)
		if _, isDiscarded := log.(discard); !isDiscarded {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.logged[kind] = true
		}
		return log
	}
}

// redactLogs masks in the run's logs, which must be closed, what was learnt since it began.
func (s *runSecrets) redactLogs() {
	if len(s.logged) == 0 {
		return
	}
	s.refresh()
	if len(s.known()) == s.atStart {
		return
	}
	for kind := range s.logged {
		s.redactor(checks.Kind(kind)).Logs(filepath.Join(store.At(s.root).Dir(), "logs"), kind+"-")
	}
}
