package quick

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/focus"
	"github.com/verify/verify/internal/nearest"
	"github.com/verify/verify/internal/state"
)

// ForPaths plans `verify tests PATH…`: those test files, the ones in a folder, or the nearest to a
// source file. The paths are relative to the project's root. The named checks run whole.
func ForPaths(ctx context.Context, s *state.State, named []*config.Check, paths []string) (Plan, error) {
	var plan Plan
	matched, hint := map[string]bool{}, ""
	suites := s.Config.OfKind(checks.Tests)
	all := make([]parts, len(suites))
	for i, check := range suites {
		all[i] = partsOf(s, check)
	}
	for i, check := range suites {
		p := all[i]
		var chosen []string
		for _, path := range paths {
			found := p.forPath(ctx, s, check, path, isTest(all, path))
			chosen, matched[path] = append(chosen, found...), matched[path] || len(found) > 0
		}
		switch {
		case slices.Contains(named, check):
			plan.add(check, state.Scope{})
		case len(chosen) > 0:
			plan.add(check, p.scope(slices.Compact(slices.Sorted(slices.Values(chosen)))))
		case len(p.files) == 0 && hint == "":
			hint = fmt.Sprintf("%s cannot run a part of its tests: %s", check.Name, whyUndivided(check, p))
		}
	}
	for _, path := range paths {
		if !matched[path] {
			return plan, fmt.Errorf("no test matches %q\nhint: %s", path, cmp.Or(hint, "give a test file, or list the test files as test_files; `verify tests` runs them all"))
		}
	}
	return plan.wholeNeeds(), nil
}

// isTest also holds for a file that may belong to a check that cannot be divided.
func isTest(all []parts, path string) bool {
	return slices.ContainsFunc(all, func(p parts) bool { return p.has(path) || len(p.files) == 0 && focus.IsUsualTestName(path) })
}

// forPath gives nothing for a test file of another check.
func (p parts) forPath(ctx context.Context, s *state.State, check *config.Check, path string, isTest bool) []string {
	if info, err := os.Stat(filepath.Join(s.Config.Root, path)); err == nil && info.IsDir() {
		return slices.DeleteFunc(slices.Clone(p.files), func(file string) bool { return path != "." && !strings.HasPrefix(file, path+"/") })
	}
	switch {
	case p.has(path):
		return []string{path}
	case isTest || len(p.files) == 0:
		return nil
	default:
		return nearest.To(ctx, p.query(ctx, s, check), path)
	}
}

// WithArgs plans `verify KIND NAME -- ARG…`.
func WithArgs(cfg *config.Config, selected []*config.Check, args []string) (Plan, error) {
	var plan Plan
	if len(selected) != 1 {
		return plan, errors.New("the arguments after -- are for one check\nhint: give one name before --")
	}
	settings, err := focus.WithArgs(cfg.Root, *selected[0].Command(), args)
	if err != nil {
		return plan, fmt.Errorf("%s: %s: %w", cfg.BaseName(), selected[0].Name, err)
	}
	plan.add(selected[0], state.Scope{Command: &settings, Part: &checks.Part{}})
	return plan, nil
}
