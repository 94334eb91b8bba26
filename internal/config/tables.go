package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/dom"
	"github.com/verify/verify/internal/expand"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
)

// checkTable is one [[routes]], [[tests]], [[lint]] or [[dom]] table.
type checkTable struct {
	config   *Config
	place    string
	common   commonKeys
	command  commandKeys
	visit    visitKeys
	source   web.Source
	settings any
	checks   []*Check
}

type commonKeys struct {
	Name    string         `toml:"name"`
	Needs   []string       `toml:"needs"`
	Server  string         `toml:"server"`
	Inputs  []string       `toml:"inputs"`
	MaxAge  *time.Duration `toml:"max_age"`
	Retries int            `toml:"retries"`
}

const maxRetries = 10

func (k commonKeys) Validate() error {
	if k.Retries > maxRetries {
		return fmt.Errorf("retries: %d is too many; write a number from 0 to %d", k.Retries, maxRetries)
	}
	if k.Inputs != nil && len(k.Inputs) == 0 {
		return errors.New("inputs: with none, no change would ever be noticed; list globs, or drop the key for every file")
	}
	return validGlobs("inputs", k.Inputs)
}

type commandKeys struct {
	Cache *bool    `toml:"cache"`
	Files []string `toml:"files"`
}

func (k commandKeys) Validate() error {
	return validGlobs("files", k.Files)
}

type visitKeys struct {
	Login string `toml:"login"`
}

// newTable returns an empty table of the kind, and the structs that take its keys.
func newTable(kind kinds.Kind) (*checkTable, []any) {
	t := &checkTable{settings: kind.NewSettings()}
	structs := []any{&t.common}
	if kind.Command {
		return t, append(structs, &t.command, t.settings)
	}
	return t, append(structs, &t.visit, &t.source, t.settings)
}

func (c *Config) readChecks(doc document) ([]*checkTable, error) {
	var all []*checkTable
	lists := fieldsOf(&doc)
	for _, kind := range checks.Kinds() {
		for i, raw := range lists[string(kind)].value.Interface().([]table) {
			t, err := c.readTable(kind, raw)
			if err != nil {
				return nil, wrapAt(place(string(kind), i), err)
			}
			t.place = place(string(kind), i)
			all = append(all, t)
			c.Checks = append(c.Checks, t.checks...)
		}
	}
	return all, nil
}

func (c *Config) readTable(name checks.Kind, raw table) (*checkTable, error) {
	kind := kinds.Of(name)
	t, structs := newTable(kind)
	headers, _ := raw["headers"].(table)
	d := &decoder{captured: c.captured, late: sampleOf, inBody: expand.OnlyInValues(bodyEscaper(name == checks.Routes, headers))}
	if err := d.decode(raw, structs...); err != nil {
		return nil, err
	}
	if len(d.lateNames) > 0 { // the samples have passed validation
		t, structs = newTable(kind)
		_ = (&decoder{captured: c.captured, late: markOf, inBody: d.inBody, isValid: true}).decode(raw, structs...)
	}
	t.config = c
	base := Check{
		Kind: name, Group: t.common.Name, Settings: t.settings,
		Inputs: t.common.Inputs, Files: t.common.Inputs, MaxAge: t.common.MaxAge, Retries: t.common.Retries, Unable: d.unset,
		Exclude: c.Exclude, Variables: d.lateNames,
	}
	if kind.Command {
		if err := t.addCommand(base); err != nil {
			return nil, err
		}
	} else {
		c.Secrets = append(c.Secrets, expandedSecrets(d.expanded, t.source)...)
		for _, variant := range byViewport(base) {
			t.checks = append(t.checks, pathChecks(variant, t.source, raw)...)
		}
	}
	return t, c.assignServer(t)
}

func (t *checkTable) addCommand(check Check) error {
	if len(t.command.Files) > 0 {
		if check.Files = t.command.Files; !check.UsesFiles() {
			return errors.New("files: run has no {files} to stand for them; add it, or call the key inputs")
		}
	}
	if check.UsesFiles() && check.Files == nil {
		return errors.New(`inputs: missing, and {files} stands for them; list globs, such as inputs = ["**/*.go"]`)
	}
	s := check.Command()
	if check.Kind == checks.Lint && (s.Focus != "" || s.TestFiles != nil) {
		return errors.New("focus and test_files are keys of [[tests]]; for a linter to check only the changed files, put {files} in run")
	}
	s.Files, check.Name = check.Files, commandName(s.Run)
	t.checks = []*Check{&check}
	return nil
}

// commandName is a command's default name. It masks secrets, because names are stored and go into file names.
func commandName(run string) string {
	return redact.String(strings.Join(strings.Fields(run), " "), nil)
}

// byViewport makes a check of each viewport that a [[dom]] table lists.
func byViewport(base Check) []Check {
	settings, isPage := base.Settings.(*dom.Settings)
	if !isPage || len(settings.Viewports) < 2 {
		return []Check{base}
	}
	var variants []Check
	for _, viewport := range settings.Viewports {
		own := *settings
		own.Viewports = []string{viewport}
		base.Settings, base.suffix = &own, " @"+viewport
		variants = append(variants, base)
	}
	return variants
}

// pathChecks makes a check of each listed path, and one of each other source. Their
// names keep ${VARIABLE} unexpanded, so that no secret ends up in a name.
func pathChecks(base Check, source web.Source, raw table) []*Check {
	var all []*Check
	add := func(name string, source web.Source) {
		check := base
		check.Name, check.Source = redact.String(check.Label(name), nil), source
		all = append(all, &check)
	}
	if source.Path != "" {
		add(fmt.Sprint(raw["path"]), web.Source{Path: source.Path})
	}
	written, isList := raw["paths"].([]any)
	if !isList {
		written = []any{raw["paths"]}
	}
	for i, path := range source.Paths {
		add(fmt.Sprint(written[i]), web.Source{Path: path})
	}
	if source.Sitemap != "" {
		add(fmt.Sprint(raw["sitemap"]), web.Source{Sitemap: source.Sitemap})
	}
	if source.PathsFrom != "" {
		add(commandName(source.PathsFrom), web.Source{PathsFrom: source.PathsFrom})
	}
	return all
}

func (c *Config) assignServer(t *checkTable) error {
	if len(t.checks) == 0 {
		return errors.New(`path: missing; write path = "/", or paths, sitemap or paths_from`)
	}
	chosen := c.server(t.common.Server)
	if t.common.Server != "" && chosen == nil {
		return wrapAt("server", c.unknownServer(t.common.Server))
	}
	if t.checks[0].Command() != nil {
		t.checks[0].Server = chosen
		return nil
	}
	if first := slices.IndexFunc(c.Servers, func(s *Server) bool { return s.SpeaksHTTP() }); chosen == nil && first >= 0 {
		chosen = c.Servers[first]
	} else if chosen != nil && !chosen.SpeaksHTTP() {
		return fmt.Errorf("server: %q is a tcp:// server, which has no pages\nhint: list it in needs", chosen.Name)
	}
	for _, check := range t.checks {
		switch address := check.Source.Path + check.Source.Sitemap; {
		case (web.IsURL(address) || startsWithOtherURL(address)) && t.common.Server == "":
		case chosen != nil:
			check.Server = chosen
		case address != "" && check.Unable == nil && len(check.Variables) == 0:
			return fmt.Errorf("path: no server answers %q\nhint: add a [[servers]] table with run or url, or write a whole URL", address)
		}
	}
	return nil
}
