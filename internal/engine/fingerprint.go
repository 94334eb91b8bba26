package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/expand"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/store"
)

// definition is the part of a fingerprint that the configuration settles.
type definition struct {
	hash string
	// inputs include those of the check's needs: a test of what a build made
	// depends on that build's sources.
	inputs globLists
}

// globLists holds distinct lists of globs, each with its own exclusions.
type globLists [][]string

func (g *globLists) add(lists ...[]string) {
	for _, globs := range lists {
		if !slices.ContainsFunc(*g, func(known []string) bool { return slices.Equal(known, globs) }) {
			*g = append(*g, globs)
		}
	}
}

func define(cfg *config.Config, version string) (map[*config.Check]definition, error) {
	definitions := make(map[*config.Check]definition, len(cfg.Checks))
	tables := map[sharedBy]definition{}
	for _, check := range config.WithNeeds(cfg.Checks) {
		d, known := tables[sharedBy{check.Settings, check.Server}]
		if !known {
			var err error
			if d, err = defineTable(cfg, version, check, definitions); err != nil {
				return nil, fmt.Errorf("%s: %s: %w", config.FileName, check.Name, err)
			}
			tables[sharedBy{check.Settings, check.Server}] = d
		}
		d.hash = digest([]byte(strings.Join([]string{d.hash, check.Source.Path, check.Source.Sitemap, check.Source.PathsFrom}, "\x00")))
		definitions[check] = d
	}
	return definitions, nil
}

// sharedBy identifies the checks that differ in nothing but their path.
type sharedBy struct {
	settings any
	server   *config.Server
}

func defineTable(cfg *config.Config, version string, check *config.Check, ofNeeds map[*config.Check]definition) (definition, error) {
	var d definition
	d.inputs.add(check.Inputs, check.Files)
	parts := []any{version, check.Kind, check.Settings, check.Inputs, check.Files, check.Login != nil}
	if check.Server != nil {
		expanded, _ := expand.String(fmt.Sprint(check.Server.URL, check.Server.Env), os.LookupEnv) // PORT may stay unset
		parts = append(parts, check.Server, expanded)
	}
	if check.Command() == nil {
		parts = append(parts, cfg.Browser)
	}
	for _, need := range check.Needs {
		parts = append(parts, ofNeeds[need].hash)
		d.inputs.add(ofNeeds[need].inputs...)
	}
	encoded, err := json.Marshal(parts)
	d.hash = digest(encoded)
	return d, err
}

func digest(data []byte) string {
	hash := sha256.Sum256(data)
	return hex.EncodeToString(hash[:16])
}

func (d definition) fingerprint(snapshot *inputs.Snapshot) store.Fingerprint {
	digests := make([]string, len(d.inputs))
	for i, globs := range d.inputs {
		digests[i] = snapshot.Digest(globs)
	}
	return store.Fingerprint{Definition: d.hash, Inputs: strings.Join(digests, " ")}
}

// onlyLocked reports whether the inputs differ in nothing but new lock files.
// cargo, bundler and uv write a missing one as they start, and then go by it,
// so the result describes the project with it.
func (d definition) onlyLocked(before, after *inputs.Snapshot) bool {
	locks := []string{"**/Cargo.lock", "**/Gemfile.lock", "**/uv.lock"}
	had, has := before.Files(locks), after.Files(locks)
	for _, globs := range d.inputs {
		for _, file := range inputs.Changed(before, after, globs) {
			if slices.Contains(had, file) || !slices.Contains(has, file) {
				return false
			}
		}
	}
	return true
}

// changed names the first of the inputs that differ between two snapshots.
func (d definition) changed(before, after *inputs.Snapshot) string {
	var files []string
	for _, globs := range d.inputs {
		files = append(files, inputs.Changed(before, after, globs)...)
	}
	slices.Sort(files)
	return cmp.Or(phrase.Some(slices.Compact(files)), "inputs")
}
