package redact

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/textfile"
)

// Command is a program that a project starts.
type Command struct {
	// Folder is absolute.
	Folder string
	// Script is run by a shell. Args are an argument vector instead.
	Script string
	Args   []string
	Env    map[string]string
}

// Project collects a project's secrets, including those that appear during a run. It is safe for concurrent use.
type Project struct {
	mu sync.Mutex
	// secrets only grows, so that callers can share it.
	secrets []string
	known   map[string]bool
	// defined holds the variables that .env files can refer to.
	defined        map[string]string
	folders, files watchList
}

// NewProject reads the environment, the commands, and the .env files that they may load.
func NewProject(root string, commands []Command) *Project {
	p := newProject()
	var sources envSources
	folders := []string{root}
	for _, command := range commands {
		p.addTable(command.Env)
		calls := append(shell.Calls(command.Script), shell.Call{Words: command.Args})
		for _, name := range slices.Sorted(maps.Keys(command.Env)) {
			calls = append(calls, shell.Call{Env: []string{name + "=" + command.Env[name]}})
		}
		sources.addCalls(calls, command.Folder)
		folders = append(folders, command.Folder)
	}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(append(folders, sources.folders...)))) {
		p.folders.add(ancestorsInRepository(folder, root)...)
	}
	p.folders.add(findMembers(root)...)
	for _, folder := range p.folders.paths {
		sources.addIndirect(folder)
	}
	p.files.add(sources.files...)
	p.Refresh()
	p.add(secretsIn(sources.variables, p.defined, false))
	return p
}

func newProject() *Project {
	p := &Project{known: map[string]bool{}, defined: map[string]string{}}
	p.folders.seen, p.files.seen = map[string]fs.FileInfo{}, map[string]fs.FileInfo{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		p.add(SecretsInVariable(name, value))
	}
	return p
}

// Secrets returns the secrets in the environment, an env table and one folder's .env files.
func Secrets(folder string, table map[string]string) []string {
	p := newProject()
	p.addTable(table)
	p.folders.add(folder)
	p.Refresh()
	return p.Secrets()
}

// Secrets returns the secrets found so far, in order. It reads no files.
func (p *Project) Secrets() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clip(p.secrets)
}

// Add records more secrets.
func (p *Project) Add(secrets ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.add(secrets)
}

func (p *Project) add(secrets []string) {
	for _, secret := range secrets {
		if secret != "" && !p.known[secret] {
			p.secrets, p.known[secret] = append(p.secrets, secret), true
		}
	}
}

func (p *Project) addTable(table map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if value := table[name]; !isPlaceholder(value) {
			p.add(SecretsInVariable(name, value))
		}
	}
}

// Refresh reads the .env files that are new or have changed.
func (p *Project) Refresh() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, folder := range p.folders.changed() {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if name := entry.Name(); isEnvFile(name) && !isTemplate(name) {
				p.files.add(filepath.Join(folder, name))
			}
		}
	}
	for _, path := range p.files.changed() {
		p.add(withoutPlaceholders(secretsIn(parseEnv(textfile.ReadRegular(path)), p.defined, true), filepath.Dir(path)))
	}
}

// withoutPlaceholders drops values such as your-api-key-here that were copied from the folder's
// template. They should stay visible, because they often explain a failure.
func withoutPlaceholders(secrets []string, folder string) []string {
	placeholders := map[string]bool{}
	for _, name := range []string{".env.example", ".env.sample", ".env.template"} {
		for _, v := range parseEnv(textfile.ReadRegular(filepath.Join(folder, name))) {
			placeholders[v.candidates[0]] = true
		}
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return placeholders[secret] && !looksRandom(secret) })
}

// watchList reports which of its paths have changed since the last call of changed.
type watchList struct {
	paths []string
	// seen is nil for a path that has to be read again.
	seen map[string]fs.FileInfo
}

func (w *watchList) add(paths ...string) {
	for _, path := range paths {
		if _, listed := w.seen[path]; !listed {
			w.paths, w.seen[path] = append(w.paths, path), nil
		}
	}
}

// Some file systems give two writes within mtimeResolution the same modification time.
const mtimeResolution = 2 * time.Second

func (w *watchList) changed() (paths []string) {
	for _, path := range w.paths {
		now, err := os.Stat(path)
		old := w.seen[path]
		if err != nil || old != nil && os.SameFile(old, now) && old.ModTime().Equal(now.ModTime()) && old.Size() == now.Size() {
			continue
		}
		if paths, w.seen[path] = append(paths, path), now; time.Since(now.ModTime()).Abs() < mtimeResolution {
			w.seen[path] = nil
		}
	}
	return paths
}
