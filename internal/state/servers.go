package state

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/expand"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/server"
	"github.com/verify/verify/internal/toolchain"
)

// serverParts are what a server adds to the hash of a definition.
func serverParts(s *config.Server) []any {
	expanded, _ := expand.String(fmt.Sprint(s.URL, s.Env, s.Headers), os.LookupEnv) // PORT and the run's variables stay unset
	return []any{s, expanded}
}

// addServerInputs adds the listed inputs, and the setup of the server's command.
func (b *definitionBuilder) addServerInputs(d *definition, s *config.Server, listed []string) {
	env := map[string]string{"PORT": ""}
	maps.Copy(env, s.Env)
	b.addCommand(d, "server "+s.Label, toolchain.Command{Script: s.Run, Dir: realDir(b.config.Root, s.WorkDir(b.config.Root)), Env: env}, listed, true)
}

// defineServer says what a kept server must restart for. The checks must have their definitions.
func (b *definitionBuilder) defineServer(s *config.Server) {
	var d definition
	parts := serverParts(s)
	b.addServerInputs(&d, s, s.Inputs)
	for _, need := range s.NeededChecks() {
		parts = append(parts, b.definitions[need].hash)
		if !guessesInputs(need) { // a build's sources are the server's too
			d.addInputs(b.definitions[need].inputs...)
			d.addSetups(b.definitions[need].setups...)
		}
	}
	encoded, _ := json.Marshal(parts) // a server's settings are texts and numbers
	d.hash = digest.Of(string(encoded))
	dir := relative(b.config.Root, realDir(b.config.Root, s.WorkDir(b.config.Root)))
	if len(s.Reloads) > 0 {
		d.reloads = inputs.Widen(b.config.Root, dir, s.Reloads)
		b.noteGlobs(d.reloads)
	}
	b.noteGlobs(d.inputs...)
	// Whatever its inputs are, it may have read its variables from these. Every scan lists them.
	d.addInputs([]string{".env*", path.Join(inputs.Escape(dir), ".env*")})
	b.servers[s] = d
}

// ServerVersions says which code and settings each server would start with now, and each of these commands would run with.
func (l *Loader) ServerVersions(ctx context.Context, commands []*config.Check) (versions server.Versions, err error) {
	snapshot, err := l.Scan(ctx)
	if err != nil {
		return versions, err
	}
	versions = server.Versions{Servers: map[*server.Settings]server.Version{}, Commands: map[string]server.CommandVersion{}}
	reloaded := map[string]string{}
	for s, d := range l.servers {
		if d.reloads != nil {
			versions.Servers[&s.Settings] = server.Version{Reloaded: snapshot.Stamps(d.reloads), Content: snapshot.Digest(d.reloads)}
			maps.Copy(reloaded, versions.Servers[&s.Settings].Reloaded)
		}
	}
	for _, check := range commands {
		versions.Commands[string(check.Key())] = l.commandVersion(check, snapshot, reloaded)
	}
	for s, d := range l.servers {
		v := versions.Servers[&s.Settings]
		restarts := func(name string) bool { return l.isRead(name) && v.Reloaded[name] == "" }
		parts := []string{d.digestWhere(snapshot, restarts, restarts), l.builtCode(d, snapshot, restarts)}
		for _, need := range s.NeededChecks() {
			if guessesInputs(need) {
				parts = append(parts, versions.Commands[string(need.Key())].Data)
			}
		}
		for _, globs := range d.inputs {
			v.Writes += snapshot.WritesWhere(globs, restarts)
		}
		v.Key = digest.Of(parts...)
		versions.Servers[&s.Settings] = v
	}
	return versions, nil
}

// isRead is false for checks.toml, because a definition's hash covers its own table, and for templates of .env files.
func (l *Loader) isRead(name string) bool {
	return name != l.config.BaseName() && !envTemplate().MatchString(name)
}

var (
	envTemplate = lazyre.New(`(?:^|/)\.env[^/]*\.(?:example|sample|template)$`)
	// installed matches the files that a setup covers as packages.
	installed = lazyre.New(`(?:^|/)(?:node_modules|vendor|venv|\.[^/]+)/`)
)

// builtCode identifies the code beside a script that git ignores, such as dist/server.js, which may be built by hand.
func (l *Loader) builtCode(d definition, snapshot *inputs.Snapshot, include func(name string) bool) string {
	var stamps []string
	for _, own := range d.setups {
		for _, script := range own.Files() {
			if !isBuiltScript(script, snapshot) {
				continue
			}
			_ = fs.WalkDir(os.DirFS(l.config.Root), path.Dir(script), func(name string, entry fs.DirEntry, err error) error { // a file that cannot be read is left out
				if err == nil && entry.Name() == "node_modules" {
					return fs.SkipDir
				} else if path.Ext(name) == path.Ext(script) && include(name) {
					stamp, _ := inputs.Stamp(l.config.Root, name)
					stamps = append(stamps, name+stamp)
				}
				return nil
			})
		}
	}
	return digest.Of(stamps...)
}

// isBuiltScript reports whether a file is code in a folder of the project, and is neither an input nor an installed package.
func isBuiltScript(file string, snapshot *inputs.Snapshot) bool {
	dir := path.Dir(file)
	isCode := slices.Contains([]string{".js", ".mjs", ".cjs", ".py", ".rb", ".php", ".dll", ".jar"}, path.Ext(file))
	return isCode && dir != "." && filepath.IsLocal(dir) && !installed().MatchString(file) && !snapshot.Matches([]string{inputs.Escape(file)})
}

// digestWhere covers the definition's settings, and those of its files and facts that the functions accept.
func (d definition) digestWhere(snapshot *inputs.Snapshot, file, fact func(name string) bool) string {
	parts := []string{d.hash}
	for _, globs := range d.inputs {
		parts = append(parts, snapshot.DigestWhere(globs, file))
	}
	for _, own := range d.setups {
		parts = append(parts, snapshot.FactsDigestWhere(own.group, fact))
	}
	return digest.Of(parts...)
}
