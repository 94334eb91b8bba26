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
		var err error
		if s.needs, err = c.resolveNeeds(index, s.NeedNames); err != nil {
			return wrapAt(place("servers", i)+": needs", err)
		}
	}
	for _, t := range tables {
		if err := t.linkNeeds(index); err != nil {
			return wrapAt(t.place, err)
		}
	}
	if err := c.checkForCycle(tables); err != nil {
		return err
	}
	c.setCaching(tables)
	return c.completeServers()
}

// resolveNeeds takes a name for a server's only if no check has it.
func (c *Config) resolveNeeds(index index, names []string) (found needs, err error) {
	for _, name := range names {
		if matches := index[name]; matches != nil {
			found.checks = append(found.checks, matches...)
		} else if s := c.server(name); s != nil {
			found.servers = append(found.servers, s)
		} else if len(c.ServerNames()) == 0 {
			return found, unknownCheck(name, index.names())
		} else {
			return found, fmt.Errorf("no check or server is called %q\nhint: %s", name, suggest(name, slices.Concat(c.ServerNames(), index.names())))
		}
	}
	return found, nil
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
	named, err := t.config.resolveNeeds(index, t.common.Needs)
	if err != nil {
		return wrapAt("needs", err)
	}
	login, err := findLogin(index, t.visit.Login)
	if err != nil {
		return wrapAt("login", err)
	}
	if login != nil {
		named.checks, login.IsLogin = append(named.checks, login), true
	}
	byServer := map[*Server][]*Check{}
	for _, check := range t.checks {
		check.Needs, check.NeededServers, check.Login = named.checks, named.servers, login
		if _, known := byServer[check.Server]; !known {
			byServer[check.Server] = check.needs().allChecks()
		}
		check.Needs = byServer[check.Server]
	}
	return nil
}

// findLogin takes the first viewport of a page that has several.
func findLogin(index index, name string) (*Check, error) {
	if name == "" {
		return nil, nil
	}
	found, err := index.resolve([]string{name})
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(c *Check) bool { return c.Command() != nil })
	if slices.ContainsFunc(found, func(c *Check) bool { return c.Kind == checks.DOM }) {
		found = slices.DeleteFunc(found, func(c *Check) bool { return c.Kind != checks.DOM })
	}
	isOther := func(c *Check) bool {
		return c.Source.Path != found[0].Source.Path || c != found[0] && c.suffix == found[0].suffix
	}
	if len(found) == 0 || found[0].Source.Path == "" || slices.ContainsFunc(found, isOther) {
		return nil, fmt.Errorf("%q is not a [[dom]] or [[routes]] check of one path\nhint: name the table that signs in", name)
	}
	return found[0], nil
}

// node is a *Check or a *Server.
type node interface{ needed() []node }

func (c *Check) needed() []node  { return c.needs().nodes() }
func (s *Server) needed() []node { return s.needs.nodes() }

// nodes puts the servers first, so that a cycle is shown with the server that it goes through.
func (n needs) nodes() (all []node) {
	for _, s := range n.servers {
		all = append(all, s)
	}
	for _, check := range n.checks {
		all = append(all, check)
	}
	return all
}

func (c *Config) checkForCycle(tables []*checkTable) error {
	isAcyclic := map[node]bool{}
	for _, start := range (needs{c.Checks, c.Servers}).nodes() {
		if cycle := findCycle(start, nil, isAcyclic); cycle != nil {
			return c.cycleError(cycle, tables)
		}
	}
	return nil
}

// findCycle returns a chain of needs that ends where it starts. isAcyclic is false for the nodes in chain.
func findCycle(n node, chain []node, isAcyclic map[node]bool) []node {
	if check, ok := n.(*Check); ok && len(check.Needs)+len(check.NeededServers) == 0 {
		return nil // a cycle through its server would have given it needs
	}
	if done, seen := isAcyclic[n]; done {
		return nil
	} else if seen {
		return append(chain[slices.Index(chain, n):], n)
	}
	isAcyclic[n] = false
	chain = append(chain, n)
	for _, need := range n.needed() {
		if cycle := findCycle(need, chain, isAcyclic); cycle != nil {
			return cycle
		}
	}
	isAcyclic[n] = true
	return nil
}

func (c *Config) cycleError(cycle []node, tables []*checkTable) error {
	var names []string
	at, remedy := "", "remove one of these from needs, server or login"
	for _, n := range slices.Backward(cycle) {
		switch n := n.(type) {
		case *Server:
			names, at = append(names, n.Label), place("servers", slices.Index(c.Servers, n))
		case *Check:
			names, at = append(names, n.Name), tables[slices.IndexFunc(tables, func(t *checkTable) bool { return slices.Contains(t.checks, n) })].place
			if c.server(n.Name) != nil {
				remedy = fmt.Sprintf("in needs, %q means the check and not the server; rename one", n.Name)
			}
		}
	}
	slices.Reverse(names)
	return fmt.Errorf("%s: needs: a cycle: %s\nhint: %s", at, strings.Join(names, " -> "), remedy)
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
			check.Cache, check.AlwaysRuns = *t.command.Cache, !*t.command.Cache
		}
	}
}
