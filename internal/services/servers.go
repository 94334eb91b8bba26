package services

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/scratch"
	"github.com/verify/verify/internal/server"
	"github.com/verify/verify/internal/web"
)

// Servers starts each of a run's servers once, after those that it needs. It also has the folder that they share with the commands.
type Servers struct {
	pool *Pool
	all  map[*server.Settings]*shared
	// expected are the servers that the run may need.
	expected    []*server.Settings
	hasCaptures bool
	forced      map[string]bool
	// fixedOrigins are those of the servers whose address is known without starting them.
	fixedOrigins func() map[string]checks.Origin

	preparing  sync.Once
	prepareErr error
	tmpDir     string
	tmp        scratch.Folder
	// kept is nil unless the run uses the keeper. keepErr says why it cannot.
	kept    *keptServers
	keepErr error
}

// shared is one server, for all the checks that use it.
type shared struct {
	settings *server.Settings

	reserving sync.Once
	port      server.Port
	portErr   error

	starting sync.Once
	app      *server.Server
	failure  *checks.Result
	log      io.WriteCloser
	logPath  string
	stopping sync.Once

	asking sync.Once
	down   *checks.Result
}

func newServers(pool *Pool) *Servers {
	s := &Servers{pool: pool, all: map[*server.Settings]*shared{}, forced: map[string]bool{}}
	for _, settings := range pool.options.Servers {
		s.all[settings] = &shared{settings: settings}
	}
	s.fixedOrigins = sync.OnceValue(s.findFixedOrigins)
	return s
}

// Expect says which servers the run may need, and whether it captures values. Call it before all else.
func (s *Servers) Expect(servers []*server.Settings, hasCaptures bool) {
	s.expected, s.hasCaptures = append(s.expected, servers...), s.hasCaptures || hasCaptures
}

// Force has the check with this key run, even if its work is still in kept servers. Call it before Serve.
func (s *Servers) Force(key string) {
	s.forced[key] = true
}

// prepare decides whether the run uses the keeper, because that decides its folder.
func (s *Servers) prepare(ctx context.Context) error {
	s.preparing.Do(func() {
		if s.kept, s.keepErr = openKept(ctx, s.pool.options, s.expected, s.forced); s.kept != nil {
			s.tmpDir = filepath.ToSlash(s.kept.state.Tmp)
			for _, note := range s.kept.notes {
				s.pool.Secrets.Add(note.Secrets)
			}
		} else if s.prepareErr = ctx.Err(); s.prepareErr == nil {
			s.tmp, s.prepareErr = scratch.NewRunFolder()
			s.tmpDir = filepath.ToSlash(s.tmp.Data())
		}
	})
	return s.prepareErr
}

// Need is what one check asks for.
type Need struct {
	// All has each server after those that it needs. Own, if any, is among them.
	All []*server.Settings
	Own *server.Settings
	// Visited is Own for a route or page, which finds out itself whether that is up.
	Visited *server.Settings
	// Captures are those of the routes that have run before.
	Captures map[string]string
	// WantsVariables asks for Target.Variables.
	WantsVariables bool
}

// Serve starts the servers that are not up yet, and completes target. If one did not start, every call returns the same failure.
func (s *Servers) Serve(ctx context.Context, need Need, target *checks.Target) (Running, *checks.Result) {
	target.Origins = s.fixedOrigins()
	if len(need.All) == 0 && !need.WantsVariables {
		return Running{}, nil
	}
	if err := s.prepare(ctx); err != nil {
		return Running{}, web.ErrorResult("cannot make the folder for " + server.TmpVariable + ": " + err.Error())
	}
	running, failure := s.startAll(ctx, need.All, need.Captures)
	if failure == nil {
		failure = running.unreachable(ctx, need.Visited)
	}
	if failure != nil {
		return running, failure
	}
	if len(need.All) > 0 {
		target.Secrets = s.pool.Secrets.Known()
	}
	if need.WantsVariables {
		target.Variables = s.variables(need.All, need.Captures)
	}
	running.point(target, s.all[need.Own])
	return running, nil
}

func (s *Servers) startAll(ctx context.Context, servers []*server.Settings, captures map[string]string) (Running, *checks.Result) {
	running := Running{owner: s}
	var starting sync.WaitGroup
	for i, settings := range servers {
		one := s.all[settings]
		start := func() { one.starting.Do(func() { s.start(ctx, one, captures) }) }
		if running.servers = append(running.servers, one); i < len(servers)-1 {
			starting.Go(start)
		} else {
			start()
		}
	}
	starting.Wait()
	for _, one := range running.servers {
		if one.failure != nil {
			return running, one.failure
		}
	}
	return running, nil
}

func (s *Servers) start(ctx context.Context, one *shared, captures map[string]string) {
	settings := one.settings
	needed, failure := s.startAll(ctx, settings.Requires, captures)
	if failure == nil {
		failure = needed.unreachable(ctx, nil)
	}
	if one.failure = failure; failure != nil {
		return
	}
	options, err := s.optionsOf(ctx, one, captures)
	if err != nil {
		one.failure = s.named(one, web.ErrorResult(err.Error()))
		return
	}
	target := s.pool.Target(checks.Session{})
	if settings.Run != "" {
		one.log, one.logPath = s.openLog(settings.Label)
		target.Output = one.log
	}
	if s.kept.noteStart(settings); s.kept.hosts(settings) {
		one.app, failure = s.kept.start(ctx, settings, options, target)
	} else {
		one.app, failure = server.Start(ctx, *settings, options, target)
	}
	s.pool.Secrets.Refresh() // its command may have written an .env file
	if failure != nil {
		one.failure = cmp.Or(needed.Crash(), s.named(one, failure))
	} else if settings.Log != "" || !one.app.Started() {
		one.logPath = settings.LogFile(target.Root)
	}
}

// openLog holds a server's log back in a run with captures, because the server may log a value before it is known to be one.
func (s *Servers) openLog(label string) (io.WriteCloser, string) {
	log, path := s.pool.OpenLog("server", label, false)
	if s.hasCaptures {
		log = &heldLog{file: log, secrets: s.pool.Secrets}
	}
	return log, path
}

// optionsOf also gives a server the address of any other that it names, as an API needs that of the front end for CORS.
func (s *Servers) optionsOf(ctx context.Context, one *shared, captures map[string]string) (options server.Options, err error) {
	own := maps.Clone(captures)
	maps.DeleteFunc(own, func(name, _ string) bool { return !slices.Contains(one.settings.Captures, name) })
	options.Variables = s.variables(one.settings.Requires, own)
	for _, settings := range s.pool.options.Servers {
		isNamed := settings.Name != "" && one.settings.Mentions(server.URLVariable(settings.Name), server.PortVariable(settings.Name))
		if settings != one.settings && (!isNamed || slices.Contains(one.settings.Requires, settings)) {
			continue
		}
		port, err := s.reserve(ctx, s.all[settings])
		if err != nil {
			return options, err
		}
		if settings == one.settings {
			options.Port = port
		}
		if address, err := settings.Address(port, options.Variables); err == nil && isNamed {
			options.Variables.AddServer(settings.Name, address)
		}
	}
	return options, nil
}

// reserve returns the server's port, or "" if its settings fix that.
func (s *Servers) reserve(ctx context.Context, one *shared) (string, error) {
	one.reserving.Do(func() {
		if port, isUp := s.kept.portOf(one.settings); isUp {
			one.port, _ = server.LockPort(port) // it may restart, and other runs would then find the port unused
		} else if one.settings.PicksPort() {
			one.port, one.portErr = server.ReservePort(ctx, port)
		}
		s.kept.notePort(one.settings, one.port.Number)
	})
	return one.port.Number, one.portErr
}

// variables are those of servers that are ready.
func (s *Servers) variables(servers []*server.Settings, captures map[string]string) server.Variables {
	variables := server.Variables{server.TmpVariable: s.tmpDir}
	maps.Copy(variables, captures)
	for _, settings := range servers {
		variables.AddServer(settings.Name, s.all[settings].app.Address)
	}
	return variables
}

// named says which server failed, if there are several.
func (s *Servers) named(one *shared, failure *checks.Result) *checks.Result {
	result := WithVariable(*failure, s.tmpDir, server.TmpVariable)
	if result.Log = one.logPath; len(s.all) > 1 {
		result.Failures[0].Message = one.settings.Label + ": " + result.Failures[0].Message
	}
	return &result
}

// WithVariable returns a copy whose failures name a variable in place of its value, so that they read the same in each run.
func WithVariable(result checks.Result, value, variable string) checks.Result {
	replace := strings.NewReplacer(value, "${"+variable+"}").Replace
	result.Failures = slices.Clone(result.Failures)
	for i := range result.Failures {
		f := &result.Failures[i]
		f.Message, f.Detail = replace(f.Message), slices.Clone(f.Detail)
		for j, line := range f.Detail {
			f.Detail[j] = replace(line)
		}
	}
	return result
}

// findFixedOrigins lets a check that writes a server's whole URL, or a page that calls it, send its headers.
func (s *Servers) findFixedOrigins() (origins map[string]checks.Origin) {
	origins = map[string]checks.Origin{}
	for _, settings := range s.pool.options.Servers {
		address, err := settings.Address("", nil)
		if err != nil || settings.Run != "" || len(settings.Headers) == 0 && !settings.Insecure {
			continue
		}
		if origin, err := settings.Origin(address, nil); err == nil {
			origins[web.OriginKey(address)] = origin
		}
	}
	return origins
}

// TmpEntries counts what is in the run's folder. Serve must have been asked for variables.
func (s *Servers) TmpEntries() int {
	entries, _ := os.ReadDir(s.tmpDir)
	return len(entries)
}

// close stops each server after those that need it.
func (s *Servers) close() {
	s.kept.close(s.pool.Secrets)
	s.stop(s.pool.options.Servers)
}

func (s *Servers) stop(servers []*server.Settings) {
	var stopping sync.WaitGroup
	for _, settings := range servers {
		one := s.all[settings]
		stopping.Go(func() {
			one.stopping.Do(func() {
				s.stop(slices.DeleteFunc(slices.Clone(s.pool.options.Servers), func(other *server.Settings) bool { return !slices.Contains(other.Requires, settings) }))
				if one.app != nil {
					one.app.Stop()
				}
				if one.log != nil {
					one.log.Close()
				}
				one.port.Release()
			})
		})
	}
	stopping.Wait()
}
