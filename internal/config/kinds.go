package config

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/checks/dom"
	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
)

// checkTable is one [[routes]], [[tests]], [[lint]] or [[dom]] table.
type checkTable struct {
	place    string
	common   commonKeys
	command  commandKeys
	visit    visitKeys
	source   web.Source
	settings any
	checks   []*Check
}

type commonKeys struct {
	Name   string         `toml:"name"`
	Needs  []string       `toml:"needs"`
	Inputs []string       `toml:"inputs"`
	MaxAge *time.Duration `toml:"max_age"`
}

// Validate names the first key that is wrong.
func (k commonKeys) Validate() error {
	if k.Inputs != nil && len(k.Inputs) == 0 {
		return errors.New("inputs: with none, no change would ever be noticed; list globs, or drop the key for every file")
	}
	return validGlobs("inputs", k.Inputs)
}

type commandKeys struct {
	Cache *bool    `toml:"cache"`
	Files []string `toml:"files"`
}

// Validate names the first key that is wrong.
func (k commandKeys) Validate() error {
	return validGlobs("files", k.Files)
}

type visitKeys struct {
	Server string `toml:"server"`
	Login  string `toml:"login"`
}

// newTable returns an empty table of the kind, and the structs that take its keys.
func newTable(kind checks.Kind) (*checkTable, []any) {
	t := new(checkTable)
	switch kind {
	case checks.Routes:
		t.settings = new(route.Settings)
	case checks.DOM:
		t.settings = new(dom.Settings)
	default:
		t.settings = new(command.Settings)
		return t, []any{&t.common, &t.command, t.settings}
	}
	return t, []any{&t.common, &t.visit, &t.source, t.settings}
}

func (c *Config) readChecks(doc document) ([]*checkTable, error) {
	var all []*checkTable
	lists := fieldsOf(&doc)
	for _, kind := range checks.Kinds() {
		for i, raw := range lists[string(kind)].value.Interface().([]table) {
			t, err := c.readTable(kind, raw)
			if err != nil {
				return nil, within(place(string(kind), i), err)
			}
			t.place = place(string(kind), i)
			all = append(all, t)
			c.Checks = append(c.Checks, t.checks...)
		}
	}
	return all, nil
}

func (c *Config) readTable(kind checks.Kind, raw table) (*checkTable, error) {
	t, structs := newTable(kind)
	d := new(decoder)
	if err := d.decode(raw, structs...); err != nil {
		return nil, err
	}
	base := Check{
		Kind: kind, Group: t.common.Name, Settings: t.settings,
		Inputs: t.common.Inputs, Files: t.common.Inputs, MaxAge: t.common.MaxAge, Unable: d.unset,
	}
	settings, isCommand := t.settings.(*command.Settings)
	if !isCommand {
		c.Secrets = append(c.Secrets, credentials(d.expanded, t.source)...)
		t.checks = visits(base, t.source, raw)
		return t, c.assignServer(t)
	}
	if len(t.command.Files) > 0 {
		if base.Files = t.command.Files; !settings.UsesFiles() {
			return nil, errors.New("files: run has no {files} to stand for them; add it, or call the key inputs")
		}
	}
	if settings.UsesFiles() && base.Files == nil {
		return nil, errors.New(`inputs: missing, and {files} stands for them; list globs, such as inputs = ["**/*.go"]`)
	}
	base.Name = commandName(settings.Run)
	t.checks = []*Check{&base}
	return t, nil
}

// credentials drops the values that only say where a page is, which a summary must show.
func credentials(expanded []string, source web.Source) []string {
	addresses := strings.Join(source.Paths, " ") + " " + source.Path + " " + source.Sitemap
	var secrets []string
	for _, value := range expanded {
		if !strings.Contains(addresses, value) || strings.Contains(addresses, "="+value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// commandName leaves out what looks like a secret, since a name becomes a stored key and a log's file name.
func commandName(run string) string {
	return redact.String(strings.Join(strings.Fields(run), " "), nil)
}

// visits makes a check of each listed path, and one of each other source. They
// are named as written, so that no variable's value ends up in a name.
func visits(base Check, source web.Source, raw table) []*Check {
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
	var chosen *Server
	if name := t.visit.Server; name != "" {
		if chosen = c.server(name); chosen == nil {
			return fmt.Errorf("server: no server is called %q\nhint: %s", name, suggest(name, c.serverNames()))
		}
	} else if len(c.Servers) > 0 {
		chosen = c.Servers[0]
	}
	for _, check := range t.checks {
		switch address := check.Source.Path + check.Source.Sitemap; {
		case web.IsURL(address) && t.visit.Server == "":
		case chosen != nil:
			check.Server = chosen
		case address != "" && check.Unable == nil:
			return fmt.Errorf("path: no server answers %q\nhint: add a [[servers]] table with run or url, or write a whole URL", address)
		}
	}
	return nil
}

func (c *Config) serverNames() []string {
	var names []string
	for _, s := range c.Servers {
		if s.Name != "" {
			names = append(names, s.Name)
		}
	}
	return names
}

// Label is the default name of this check's visit to a path.
func (c *Check) Label(path string) string {
	if method := c.method(); method != http.MethodGet {
		return method + " " + path
	}
	return path
}

// RunsAlone reports whether the check may change what other routes answer.
func (c *Check) RunsAlone() bool {
	return c.method() != http.MethodGet && c.method() != http.MethodHead
}

func (c *Check) method() string {
	if settings, ok := c.Settings.(*route.Settings); ok && settings.Method != "" {
		return strings.ToUpper(settings.Method)
	}
	return http.MethodGet
}

// Command returns the settings of a test or linter, and nil for other kinds.
func (c *Check) Command() *command.Settings {
	settings, _ := c.Settings.(*command.Settings)
	return settings
}

// UsesFiles reports whether the check is a command that holds {files}.
func (c *Check) UsesFiles() bool {
	return c.Command() != nil && c.Command().UsesFiles()
}
