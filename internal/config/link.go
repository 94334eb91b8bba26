package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// link gives the checks unique names, and resolves their needs and logins.
func (c *Config) link(tables []*checkTable) error {
	if err := assignNames(tables); err != nil {
		return err
	}
	index := newIndex(c.Checks)
	for i, s := range c.Servers {
		if _, err := index.resolve(s.Needs); err != nil {
			return wrapAt(place("servers", i)+": needs", err)
		}
	}
	for _, t := range tables {
		for _, name := range t.common.Needs {
			if name != "" && index[name] == nil && c.server(name) != nil {
				return fmt.Errorf("%s: needs: %q is a server, not a check\nhint: routes and pages start theirs unasked, and choose one with server = %[2]q", t.place, name)
			}
		}
		if err := t.linkNeeds(index); err != nil {
			return wrapAt(t.place, err)
		}
	}
	if err := c.checkForCycle(tables); err != nil {
		return err
	}
	c.setCaching(tables)
	return nil
}

func assignNames(tables []*checkTable) error {
	type key struct {
		kind checks.Kind
		name string
	}
	placeOf, uses := map[string]string{}, map[key]int{}
	for _, t := range tables {
		name := t.common.Name
		if other, taken := placeOf[name]; taken && name != "" {
			return fmt.Errorf("%s: name: %s is called %q too\nhint: rename one; names are unique across kinds", t.place, other, name)
		}
		placeOf[name] = t.place
		uses[key{t.checks[0].Kind, name}] = 1
	}
	for _, t := range tables {
		if t.common.Name != "" && len(t.checks) == 1 {
			t.checks[0].Name = t.common.Name
			continue
		}
		for _, check := range t.checks {
			first := key{check.Kind, check.Name}
			for uses[key{check.Kind, check.Name}] > 0 {
				uses[first]++
				check.Name = fmt.Sprintf("%s#%d", first.name, uses[first])
			}
			uses[key{check.Kind, check.Name}] = 1
		}
	}
	return nil
}

func (t *checkTable) linkNeeds(index index) error {
	needs, err := index.resolve(t.common.Needs)
	if err != nil {
		return wrapAt("needs", err)
	}
	login, err := findLogin(index, t.server.Login)
	if err != nil {
		return wrapAt("login", err)
	}
	if login != nil {
		needs = append(needs, login)
	}
	for _, check := range t.checks {
		if check.Needs, check.Login = needs, login; login != nil {
			login.IsLogin = true
		}
		if check.Server != nil && len(check.Server.Needs) > 0 {
			ofServer, _ := index.resolve(check.Server.Needs) // link has checked these names
			check.Needs = slices.Concat(ofServer, needs)
		}
	}
	return nil
}

func findLogin(index index, name string) (*Check, error) {
	if name == "" {
		return nil, nil
	}
	found, err := index.resolve([]string{name})
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(c *Check) bool { return c.Kind != checks.DOM })
	if len(found) != 1 || found[0].Source.Path == "" {
		return nil, fmt.Errorf("%q is not a [[dom]] check of one path\nhint: name the [[dom]] table whose steps sign in", name)
	}
	return found[0], nil
}

func (c *Config) checkForCycle(tables []*checkTable) error {
	isAcyclic := map[*Check]bool{}
	for _, check := range c.Checks {
		if cycle := findCycle(check, nil, isAcyclic); cycle != nil {
			return cycleError(cycle, tables)
		}
	}
	return nil
}

// findCycle returns a chain of needs that ends where it starts. isAcyclic is false for the checks in chain.
func findCycle(check *Check, chain []*Check, isAcyclic map[*Check]bool) []*Check {
	if done, seen := isAcyclic[check]; done {
		return nil
	} else if seen {
		return append(chain[slices.Index(chain, check):], check)
	}
	isAcyclic[check] = false
	chain = append(chain, check)
	for _, need := range check.Needs {
		if cycle := findCycle(need, chain, isAcyclic); cycle != nil {
			return cycle
		}
	}
	isAcyclic[check] = true
	return nil
}

func cycleError(cycle []*Check, tables []*checkTable) error {
	names := make([]string, len(cycle))
	for i, check := range cycle {
		names[i] = check.Name
	}
	first := slices.IndexFunc(tables, func(t *checkTable) bool { return slices.Contains(t.checks, cycle[0]) })
	return fmt.Errorf("%s: needs: a cycle: %s\nhint: remove one of these from needs or login", tables[first].place, strings.Join(names, " -> "))
}

// setCaching turns caching on for commands, except for a needed one, which may build something.
func (c *Config) setCaching(tables []*checkTable) {
	needed := map[*Check]bool{}
	for _, check := range c.Checks {
		for _, need := range check.Needs {
			needed[need] = true
		}
	}
	for _, t := range tables {
		check := t.checks[0]
		check.Cache = check.Command() != nil && !needed[check]
		if t.command.Cache != nil {
			check.Cache = *t.command.Cache
		}
	}
}
