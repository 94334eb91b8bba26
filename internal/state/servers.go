package state

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"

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
		// A build's sources are the server's too. A migration that lists no inputs would make it restart for every file.
		if len(need.Servers()) == 0 || need.Inputs != nil {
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

// describesData matches the files that a migration is taken to read when it lists no inputs.
var describesData = lazyre.New(`(?i)migrat|schema|seed|fixture|alembic|changelog\.(?:xml|ya?ml)|\.(?:sql|prisma)$|(?:^|[/._-])(?:db|database|tables?|models?|entit(?:y|ies))[/._-]`)

// ServerVersions says which code and settings each server would start with now, and each of these commands would run with.
func (l *Loader) ServerVersions(ctx context.Context, commands []*config.Check) (versions server.Versions, err error) {
	snapshot, err := l.Scan(ctx)
	if err != nil {
		return versions, err
	}
	versions = server.Versions{Servers: map[*server.Settings]server.Version{}, Checks: map[string]string{}, Data: map[string]string{}}
	isSource := func(name string) bool { return name != l.config.BaseName() } // a definition's hash covers its own table
	for s, d := range l.servers {
		var v server.Version
		if d.reloads != nil {
			v.Reloaded, v.Content = snapshot.Stamps(d.reloads), snapshot.Digest(d.reloads)
		}
		restarts := func(name string) bool { return isSource(name) && v.Reloaded[name] == "" }
		v.Key = d.digestWhere(snapshot, restarts, restarts)
		for _, globs := range d.inputs {
			v.Writes += snapshot.WritesWhere(globs, restarts)
		}
		versions.Servers[&s.Settings] = v
	}
	isReloaded := func(name string) bool {
		for _, v := range versions.Servers {
			if v.Reloaded[name] != "" {
				return true
			}
		}
		return false
	}
	for _, check := range commands {
		d, key := l.definitions[check], string(check.Key())
		versions.Checks[key] = d.digestWhere(snapshot, isSource, isSource)
		versions.Data[key] = d.digestWhere(snapshot, func(name string) bool {
			// One that needs no server may be a build into the folder.
			return isSource(name) && (check.Inputs != nil || len(check.Servers()) == 0 && !isReloaded(name) || describesData().MatchString(name))
		}, isSource)
	}
	return versions, nil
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
