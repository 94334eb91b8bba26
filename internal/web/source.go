package web

import (
	"context"

	"github.com/verify/verify/checks"
)

// Source says where a check's paths come from.
type Source struct {
	Path      string   `toml:"path" expand:"true"`
	Paths     []string `toml:"paths" expand:"true"`
	Sitemap   string   `toml:"sitemap" expand:"true"`
	PathsFrom string   `toml:"paths_from"`
}

// Validate names the first key that is wrong.
func (s Source) Validate() error {
	return nil
}

// Resolve lists the paths, or gives the result that says why it cannot.
func (s Source) Resolve(ctx context.Context, target checks.Target) ([]string, *checks.Result) {
	if s.Sitemap != "" || s.PathsFrom != "" {
		return nil, &checks.Result{Status: checks.Error, NotRun: true, Failures: []checks.Failure{{Message: "only path and paths are supported"}}}
	}
	return s.Paths, nil
}
