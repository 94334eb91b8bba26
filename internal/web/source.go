package web

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/verify/verify/checks"
)

// maxPaths is how many paths one source may give. It is also the limit of a sitemap file.
const maxPaths = 50_000

var errTooMany = fmt.Errorf("more than the limit of %d paths; check a sample of them", maxPaths)

// Source says where a check's paths come from.
type Source struct {
	Path    string   `toml:"path" expand:"true"`
	Paths   []string `toml:"paths" expand:"true"`
	Sitemap string   `toml:"sitemap" expand:"true"`
	// PathsFrom is a shell command that prints one path per line.
	PathsFrom string `toml:"paths_from"`
}

// Validate returns an error for the first invalid key.
func (s Source) Validate() error {
	if len(s.Paths) > maxPaths {
		return fmt.Errorf("paths: %w", errTooMany)
	}
	for i, path := range s.Paths {
		if err := validPath(path); err != nil {
			return fmt.Errorf("paths: item %d: %w", i+1, err)
		}
	}
	if err := validPath(s.Path); s.Path != "" && err != nil {
		return fmt.Errorf("path: %w", err)
	}
	if err := validPath(s.Sitemap); s.Sitemap != "" && err != nil {
		return fmt.Errorf("sitemap: %w", err)
	}
	return nil
}

func validPath(path string) error {
	switch {
	case path == "":
		return errors.New(`it is empty; write "/" for the front page`)
	case !strings.HasPrefix(path, "/") && !IsURL(path):
		return fmt.Errorf("%q is neither a path nor a URL; start it with / or http://", path)
	}
	_, err := Address("http://localhost", path)
	return err
}

// Resolve returns the distinct paths of a sitemap or a command. If that fails or finds no path, it
// returns the result to report instead.
func (s Source) Resolve(ctx context.Context, target checks.Target) ([]string, *checks.Result) {
	var list pathList
	var blocked *checks.Result
	if s.Sitemap != "" {
		blocked = list.addSitemap(ctx, s.Sitemap, target)
	} else {
		blocked = list.addPrinted(ctx, s.PathsFrom, target)
	}
	if blocked == nil && len(list.paths) == 0 {
		blocked = BlockedResult("it lists no path", checks.Failure{})
	}
	if blocked != nil {
		return nil, blocked
	}
	return list.paths, nil
}

type pathList struct {
	paths []string
	seen  map[string]bool
}

func (l *pathList) add(path string) error {
	switch {
	case l.seen[path]:
		return nil
	case len(l.paths) == maxPaths:
		return errTooMany
	case l.seen == nil:
		l.seen = map[string]bool{}
	}
	l.paths, l.seen[path] = append(l.paths, path), true
	return nil
}
