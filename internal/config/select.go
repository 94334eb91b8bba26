package config

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/verify/verify/checks"
)

// index finds checks by their own name or their table's.
type index map[string][]*Check

func newIndex(all []*Check) index {
	byName := index{}
	for _, check := range all {
		byName[check.Name] = append(byName[check.Name], check)
		if check.Group != "" && check.Group != check.Name {
			byName[check.Group] = append(byName[check.Group], check)
		}
	}
	return byName
}

func (x index) names() []string {
	return slices.Sorted(maps.Keys(x))
}

func (x index) resolve(names []string) ([]*Check, error) {
	var found []*Check
	for _, name := range names {
		matches, known := x[name]
		if !known {
			return nil, unknownCheck(name, x.names())
		}
		found = append(found, matches...)
	}
	return found, nil
}

// Select returns the checks of the listed kinds and names, in the file's order.
// A kind with no checks is no error.
func (c *Config) Select(kindsOrNames []string) ([]*Check, error) {
	var found []*Check
	byName := sync.OnceValue(func() index { return newIndex(c.Checks) })
	for _, name := range kindsOrNames {
		if slices.Contains(checks.Kinds(), checks.Kind(name)) {
			found = append(found, slices.DeleteFunc(slices.Clone(c.Checks), func(check *Check) bool {
				return string(check.Kind) != name && check.Name != name && check.Group != name
			})...)
		} else if named, known := byName()[name]; known {
			found = append(found, named...)
		} else {
			return nil, unknownCheck(name, slices.Concat(kindNames(), byName().names()))
		}
	}
	return c.inFileOrder(found), nil
}

func kindNames() []string {
	var names []string
	for _, kind := range checks.Kinds() {
		names = append(names, string(kind))
	}
	return names
}

func unknownCheck(name string, known []string) error {
	return fmt.Errorf("no check is called %q\nhint: %s", name, suggest(name, known))
}

// Named returns the checks of one kind that have these names, or all with none given.
func (c *Config) Named(kind checks.Kind, names []string) ([]*Check, error) {
	all, file := c.OfKind(kind), c.BaseName()
	if len(all) == 0 {
		return nil, fmt.Errorf("%s: nothing to run\nhint: add a [[%s]] table", file, kind)
	}
	if len(names) == 0 {
		return all, nil
	}
	found, err := newIndex(all).resolve(names)
	return c.inFileOrder(found), wrapAt(fmt.Sprintf("%s: [[%s]]", file, kind), err)
}

// Names lists all that Named accepts for a kind.
func (c *Config) Names(kind checks.Kind) []string {
	return newIndex(c.OfKind(kind)).names()
}

// OfKind returns the checks of one kind.
func (c *Config) OfKind(kind checks.Kind) []*Check {
	return slices.DeleteFunc(slices.Clone(c.Checks), func(check *Check) bool { return check.Kind != kind })
}

func (c *Config) inFileOrder(found []*Check) []*Check {
	chosen := make(map[*Check]bool, len(found))
	for _, check := range found {
		chosen[check] = true
	}
	return slices.DeleteFunc(slices.Clone(c.Checks), func(check *Check) bool { return !chosen[check] })
}

// WithNeeds returns the checks and all that they need, each after its needs.
func WithNeeds(selected []*Check) []*Check {
	var ordered []*Check
	seen := make(map[*Check]bool, len(selected))
	var visit func(checks []*Check)
	visit = func(checks []*Check) {
		for _, check := range checks {
			if !seen[check] {
				seen[check] = true
				visit(check.Needs)
				ordered = append(ordered, check)
			}
		}
	}
	visit(selected)
	return ordered
}
