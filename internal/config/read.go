package config

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/verify/verify/internal/textfile"
)

const (
	maxFileSize = 4 << 20
	maxChecks   = 50_000
)

// document is the top level of the file. Its tables are decoded one by one, so
// that an error can say which.
type document struct {
	Jobs    int      `toml:"jobs"`
	Exclude []string `toml:"exclude"`
	Servers []table  `toml:"servers"`
	Routes  []table  `toml:"routes"`
	Tests   []table  `toml:"tests"`
	Lint    []table  `toml:"lint"`
	DOM     []table  `toml:"dom"`
	Packs   []table  `toml:"packs"`
	Browser table    `toml:"browser"`
	Hooks   table    `toml:"hooks"`
	Loop    table    `toml:"loop"`
}

// Read reads the configuration at an absolute path.
func Read(path string) (*Config, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse checks text as if it were the file at an absolute path.
func Parse(path, text string) (*Config, error) {
	name := filepath.Base(path)
	top, err := parseTOML(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	c := defaults()
	c.Root, c.File, c.Text = filepath.Dir(path), path, text
	if err := c.fill(top); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return c, nil
}

func (c *Config) fill(top table) error {
	doc := document{Jobs: c.Jobs}
	if err := cmp.Or(new(decoder).decode(top, &doc), positive("jobs", doc.Jobs), validGlobs("exclude", doc.Exclude)); err != nil {
		return err
	}
	c.Jobs, c.Exclude, c.captured = doc.Jobs, doc.Exclude, capturedNames(doc.Routes)
	if err := c.readServers(doc.Servers); err != nil {
		return err
	}
	tables, err := c.readChecks(doc)
	if err != nil {
		return err
	}
	if len(c.Checks) > maxChecks {
		return fmt.Errorf("%d checks and paths are more than the limit of %d; split the project", len(c.Checks), maxChecks)
	}
	return cmp.Or(
		c.link(tables),
		c.readPacks(doc.Packs),
		wrapAt("[browser]", new(decoder).decode(doc.Browser, &c.Browser)),
		wrapAt("[loop]", new(decoder).decode(doc.Loop, &c.Loop)),
		wrapAt("[hooks]", c.readHooks(doc.Hooks)),
	)
}

func (c *Config) readPacks(tables []table) error {
	c.Packs = make([]Pack, len(tables))
	for i, t := range tables {
		if err := new(decoder).decode(t, &c.Packs[i]); err != nil {
			return wrapAt(place("packs", i), err)
		}
	}
	return nil
}

func (c *Config) readHooks(t table) error {
	if err := new(decoder).decode(t, &c.Hooks); err != nil {
		return err
	}
	resolve := func(key string, list []string, selected *[]*Check) (err error) {
		*selected, err = c.Select(list)
		return wrapAt(key, err)
	}
	return cmp.Or(
		resolve("prompt", c.Hooks.Prompt, &c.HookChecks.Prompt),
		resolve("edit", c.Hooks.Edit, &c.HookChecks.Edit),
		resolve("stop", c.Hooks.Stop, &c.HookChecks.Stop),
		resolve("pre_commit", c.Hooks.PreCommit, &c.HookChecks.PreCommit),
	)
}
