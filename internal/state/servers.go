package state

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/expand"
	"github.com/verify/verify/internal/inputs"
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

// ServerVersions says which code and settings each server would start with now.
func (l *Loader) ServerVersions(ctx context.Context) (map[*server.Settings]server.Version, error) {
	snapshot, err := l.Scan(ctx)
	if err != nil {
		return nil, err
	}
	versions := map[*server.Settings]server.Version{}
	for s, d := range l.servers {
		var v server.Version
		if d.reloads != nil {
			v.Reloaded, v.Content = snapshot.Stamps(d.reloads), snapshot.Digest(d.reloads)
		}
		parts := []string{d.hash}
		for _, globs := range d.inputs {
			parts = append(parts, snapshot.DigestWithout(globs, v.Reloaded))
		}
		for _, own := range d.setups {
			parts = append(parts, snapshot.FactsDigestWithout(own.group, v.Reloaded))
		}
		v.Key = digest.Of(strings.Join(parts, " "))
		versions[&s.Settings] = v
	}
	return versions, nil
}

// CheckVersion is the fingerprint that a check has now, in short.
func (l *Loader) CheckVersion(ctx context.Context, key config.Key) (string, error) {
	snapshot, err := l.Scan(ctx)
	if err != nil {
		return "", err
	}
	return l.Fingerprint(l.config.Checks[slices.IndexFunc(l.config.Checks, func(check *config.Check) bool { return check.Key() == key })], snapshot).ID(), nil
}
