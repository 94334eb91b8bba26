package services

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/keeper"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/server"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/toolchain"
	"github.com/verify/verify/internal/web"
)

// Keeping is what a run needs in order to use kept servers.
type Keeping struct {
	// File is the keeper's.
	File string
	// Pinned are the servers that stay up however long they are idle.
	Pinned []*server.Settings
	// Prerequisites is called only if the run uses the keeper.
	Prerequisites func() []Prerequisite
	// Versions reads the project's files anew at each call.
	Versions func(context.Context) (server.Versions, error)
}

// serverNote is what the keeper holds for a server from one run to the next.
type serverNote struct {
	Version server.Version
	// Environment and SearchPath are those of the run that started it.
	Environment, SearchPath string
	// Wiring is a digest of the variables that the run gave it, and of which instances of other servers it was started with.
	Wiring string
	// Ports holds its own port and the others that the run had picked, by label.
	Ports   map[string]string
	History server.History
	// Secrets are the latest that runs have learnt, such as captured tokens, which it may log again.
	Secrets []string
}

// keptServers is a run's use of the keeper. Its methods accept a nil receiver, which hosts nothing.
type keptServers struct {
	*Keeping
	root          string
	session       *keeper.Session
	prerequisites []Prerequisite
	// forced holds the keys of the checks that must run.
	forced map[string]bool
	// state is from after the outdated servers were stopped, and notes and pinned from before.
	state  *keeper.State
	notes  map[string]*serverNote
	pinned map[string]bool
	hosted map[*server.Settings]bool
	// users are the servers that depend on the folder. newData says why it was emptied, if it was.
	users   []*server.Settings
	newData string

	mu    sync.Mutex
	ports map[string]string
	used  map[*server.Settings]*keptServer
}

// keptServer is one that this run has found ready.
type keptServer struct {
	process *keeper.Process
	note    serverNote
	isNew   bool
	// mustRestart has the next run start it again, whatever its version.
	mustRestart bool
}

// openKept returns nil if the run has no server that is kept or should be. Otherwise it stops those that are outdated.
func openKept(ctx context.Context, options Options, expected []*server.Settings, forced map[string]bool) (*keptServers, error) {
	k := &keptServers{
		Keeping: options.Keeping, root: options.Root, forced: forced, notes: map[string]*serverNote{}, pinned: map[string]bool{},
		hosted: map[*server.Settings]bool{}, ports: map[string]string{}, used: map[*server.Settings]*keptServer{},
	}
	if k.Keeping == nil || len(expected) == 0 {
		return nil, nil
	}
	for _, settings := range k.Pinned {
		k.pinned[settings.Label] = true
	}
	if k.markHosted(expected); len(k.hosted) == 0 && !keeper.Exists(k.File) {
		return nil, nil
	}
	err := store.At(k.root).PrepareKeepers()
	if err == nil {
		k.session, err = keeper.Open(ctx, k.File)
	}
	if err != nil {
		return nil, err
	}
	if err = k.readState(); err == nil {
		k.markHosted(expected)
	}
	if err == nil && len(k.hosted) > 0 {
		k.prerequisites = k.Prerequisites()
		err = k.stopOutdated(ctx, options.Servers, expected)
	}
	if err != nil || len(k.hosted) == 0 {
		k.session.Close()
		return nil, err
	}
	return k, nil
}

func (k *keptServers) readState() (err error) {
	if k.state, err = k.session.State(); err != nil {
		return err
	}
	notes := maps.Clone(k.state.Pins)
	for label := range notes {
		k.pinned[label] = true
	}
	for label, entry := range k.state.Servers {
		notes[label] = entry.Note
	}
	for label, note := range notes {
		k.notes[label] = new(serverNote)
		_ = json.Unmarshal(note, k.notes[label]) // an empty note matches no version
	}
	return nil
}

// markHosted marks the servers that are kept or should be, with all that they need.
func (k *keptServers) markHosted(servers []*server.Settings) {
	for _, settings := range servers {
		if settings.Keep > 0 || k.pinned[settings.Label] || k.notes[settings.Label] != nil {
			for _, each := range append(slices.Clip(settings.Requires), settings) {
				if each.Run != "" {
					k.hosted[each] = true
				}
			}
		}
	}
}

// stopOutdated comes before any command runs, because it may empty the folder.
func (k *keptServers) stopOutdated(ctx context.Context, configured, expected []*server.Settings) error {
	if len(k.state.Servers) == 0 {
		return nil
	}
	versions, err := k.Versions(ctx)
	if err != nil {
		return err
	}
	err = k.stopWhere(configured, func(settings *server.Settings) bool {
		return k.hosted[settings] && k.whyOutdated(settings, versions.Servers[settings]) != ""
	})
	if err != nil || len(k.state.Servers) == 0 { // then the folder is new
		return err
	}
	k.users = k.dataUsers(configured)
	if k.newData = k.whyNewData(expected, versions); k.newData == "" {
		return nil
	}
	if err := k.stopWhere(configured, func(settings *server.Settings) bool { return slices.Contains(k.users, settings) }); err != nil {
		return err
	}
	k.state, err = k.session.EmptyTmp()
	return err
}

// stopWhere also stops the servers that the configuration no longer has.
func (k *keptServers) stopWhere(configured []*server.Settings, mustStop func(*server.Settings) bool) error {
	var stopping sync.WaitGroup
	for label := range k.state.Servers {
		if i := slices.IndexFunc(configured, func(settings *server.Settings) bool { return settings.Label == label }); i < 0 || mustStop(configured[i]) {
			stopping.Go(func() { k.session.Stop(label) })
		}
	}
	stopping.Wait()
	return k.readState()
}

// whyOutdated is empty if a server that was kept can have this version by reloading.
func (k *keptServers) whyOutdated(settings *server.Settings, version server.Version) string {
	switch n := k.notes[settings.Label]; {
	case n.Version.Key != version.Key:
		return "its settings changed, or an input that is not under reloads"
	case n.Version.Writes != version.Writes: // it may have loaded an edit that has since been undone
		return "an input that is not under reloads was written"
	case !n.Version.ReloadsSameFiles(version): // Vite 6 keeps the file that an import first led to
		return "a file under reloads was added or removed"
	case n.Environment != environmentDigest() || toolchain.ReplacedProgram(n.SearchPath, os.Getenv("PATH")) != "":
		return "the environment changed"
	default:
		return ""
	}
}

// environmentDigest leaves out PATH, which is compared by the programs that it finds.
func environmentDigest() string {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return toolchain.DescribesCaller(name)
	})
	slices.Sort(variables)
	return digest.Of(variables...)
}

func (k *keptServers) hosts(settings *server.Settings) bool {
	if k == nil {
		return false
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.hosted[settings]
}

// isUp reports whether the server was running, and not plainly outdated, when the run began.
func (k *keptServers) isUp(settings *server.Settings) bool {
	return k != nil && k.state.Servers[settings.Label].Instance != ""
}

// portOf returns the port that a server has or last had, so that its URL stays the same.
func (k *keptServers) portOf(settings *server.Settings) (port string, isUp bool) {
	if k == nil || !settings.PicksPort() {
		return "", false
	}
	if own := k.notes[settings.Label]; own != nil && own.Ports[settings.Label] != "" {
		return own.Ports[settings.Label], k.isUp(settings)
	}
	for _, note := range k.notes {
		port = max(port, note.Ports[settings.Label])
	}
	return port, false
}

func (k *keptServers) notePort(settings *server.Settings, port string) {
	if k != nil && port != "" {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.ports[settings.Label] = port
	}
}

// instances identifies the present processes of servers that are ready.
func (k *keptServers) instances(servers []*server.Settings) (ids []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, settings := range servers {
		if used := k.used[settings]; used != nil {
			ids = append(ids, used.process.Instance)
		} else if settings.Run != "" && !k.hosted[settings] {
			ids = append(ids, time.Now().String()) // it lasts only for this run
		}
	}
	return ids
}

// start returns the kept server if it certainly has the present code, and else starts it again.
func (k *keptServers) start(ctx context.Context, settings *server.Settings, options server.Options, target checks.Target) (*server.Server, *checks.Result) {
	versions, err := k.Versions(ctx)
	if err != nil {
		return nil, web.ErrorResult(err.Error())
	}
	now := keptServer{note: serverNote{
		Version: versions.Servers[settings], Environment: environmentDigest(), SearchPath: os.Getenv("PATH"),
		Wiring: digest.Of(fmt.Sprint(options.Port, options.Variables, k.instances(settings.Requires))),
	}}
	if last := k.notes[settings.Label]; last != nil {
		reason := k.whyOutdated(settings, now.note.Version)
		if reason == "" && (!k.isUp(settings) || last.Wiring != now.note.Wiring) {
			reason = cmp.Or(k.newData, "it had ended, a server that it needs restarted, or a variable changed")
		}
		if reason == "" {
			now.process = k.session.Process(settings.Label, k.state.Servers[settings.Label].Instance)
			now.note.History, now.note.SearchPath = last.History, last.SearchPath
			if app := server.Resume(ctx, *settings, options, now.process, &now.note.History, now.note.Version.ChangeSince(last.Version, k.root), target); app != nil {
				k.keep(settings, &now)
				return app, nil
			}
		}
		fmt.Fprintf(target.Output, "[verify restarts the kept server: %s]\n", cmp.Or(reason, "it did not reload, or does not listen"))
	}
	if ctx.Err() != nil {
		return nil, web.ErrorResult(ctx.Err().Error())
	}
	k.session.Stop(settings.Label)
	return k.startAnew(ctx, settings, options, target, now.note)
}

func (k *keptServers) startAnew(ctx context.Context, settings *server.Settings, options server.Options, target checks.Target, note serverNote) (*server.Server, *checks.Result) {
	var needs []string
	for _, need := range settings.Requires {
		if len(k.instances([]*server.Settings{need})) > 0 {
			needs = append(needs, need.Label)
		}
	}
	now, began := keptServer{note: note, isNew: true}, time.Now()
	options.Spawn = func(command proc.Command) (_ server.Process, err error) {
		now.process, err = k.session.Start(settings.Label, command, needs)
		return now.process, err
	}
	app, failure := server.Start(ctx, *settings, options, target)
	if failure == nil && app.Started() {
		now.note.SearchPath, now.note.History = os.Getenv("PATH"), server.History{Traits: app.Traits, StartTime: time.Since(began)}
		now.note.History.MarkCurrent(now.process)
		k.keep(settings, &now)
	}
	return app, failure
}

// keep has the server outlive the run, and starts its idle time anew.
func (k *keptServers) keep(settings *server.Settings, used *keptServer) {
	k.mu.Lock()
	k.used[settings], used.note.Ports = used, maps.Clone(k.ports)
	k.mu.Unlock()
	k.session.Keep(settings.Label, settings.Keep, k.pinned[settings.Label], used.note)
}

// close marks a new server as outdated if its files changed while it may have been reading them.
func (k *keptServers) close(secrets *Secrets) {
	if k == nil {
		return
	}
	versions := sync.OnceValue(func() map[*server.Settings]server.Version {
		versions, _ := k.Versions(context.Background()) // without them the servers count as outdated
		return versions.Servers
	})
	for settings, used := range maps.Clone(k.used) {
		if used.isNew {
			// The stamps are taken anew, because some servers write a source file as they start.
			if now := versions()[settings]; now.Key == used.note.Version.Key && now.Content == used.note.Version.Content {
				used.note.Version = now
			} else {
				used.note.Version.Key = ""
			}
		}
		if used.mustRestart {
			used.note.Version.Key = ""
		}
		used.note.Secrets = secrets.latestAdded()
		k.keep(settings, used)
	}
	k.session.Close()
}

// MarkStale has the run's kept servers restart next time, because a file changed and changed back while they ran. Call it when no check is running.
func (s *Servers) MarkStale() {
	if s.kept != nil {
		for _, used := range s.kept.used {
			used.mustRestart = true
		}
	}
}

// StoppedPins returns the servers of `verify up` that this run has stopped, and readies them to be started. Call it when no check is running.
func (s *Servers) StoppedPins() (stopped []*server.Settings) {
	k := s.kept
	if k == nil {
		return nil
	}
	isNew := func(settings *server.Settings) bool { return k.used[settings] != nil && k.used[settings].isNew }
	for _, settings := range s.pool.options.Servers {
		if k.pinned[settings.Label] && k.used[settings] == nil && (!k.isUp(settings) || slices.ContainsFunc(settings.Requires, isNew)) {
			stopped = append(stopped, settings)
		}
	}
	k.markHosted(stopped)
	return stopped
}
