package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/verify/verify/internal/server"
)

// Server is a [[servers]] table.
type Server struct {
	server.Settings
	// NeedNames are the checks that must pass, and the servers that must be ready, before it starts.
	NeedNames []string `toml:"needs"`

	needs needs
}

// needs are what one `needs` key names.
type needs struct {
	checks  []*Check
	servers []*Server
}

func (c *Config) readServers(tables []table) error {
	for i, t := range tables {
		s := new(Server)
		if err := cmp.Or(new(decoder).decode(t, &s.Settings, s), c.validateServer(s)); err != nil {
			return wrapAt(place("servers", i), err)
		}
		s.Label = cmp.Or(s.Name, commandName(cmp.Or(s.Run, s.URL)))
		if slices.ContainsFunc(c.Servers, func(other *Server) bool { return other.Label == s.Label }) {
			s.Label += fmt.Sprint("#", i+1)
		}
		c.Servers = append(c.Servers, s)
	}
	return nil
}

func (c *Config) validateServer(s *Server) error {
	switch {
	case s.Name != "" && c.server(s.Name) != nil:
		return fmt.Errorf("name: another server is called %q; rename one", s.Name)
	case s.Run == "" && s.URL == "":
		return errors.New(`run: missing; write run = "npm run dev", or the url of a server that is already up`)
	default:
		return cmp.Or(validGlobs("inputs", s.Inputs), validGlobs("reloads", s.Reloads))
	}
}

func (c *Config) server(name string) *Server {
	for _, s := range c.Servers {
		if s.Name == name && name != "" {
			return s
		}
	}
	return nil
}

// NamedServers returns the servers with these names, or with none given all that have a command.
func (c *Config) NamedServers(names []string) (found []*Server, err error) {
	for _, name := range names {
		if found = append(found, c.server(name)); c.server(name) == nil {
			return nil, c.unknownServer(name)
		}
	}
	if len(names) == 0 {
		found = slices.DeleteFunc(slices.Clone(c.Servers), func(s *Server) bool { return s.Run == "" })
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: nothing to start\nhint: add a [[servers]] table with run", c.BaseName())
	}
	return found, nil
}

func (c *Config) unknownServer(name string) error {
	return fmt.Errorf("no server is called %q\nhint: %s", name, suggest(name, c.ServerNames()))
}

// ServerNames lists the names that servers were given.
func (c *Config) ServerNames() []string {
	var names []string
	for _, s := range c.Servers {
		if s.Name != "" {
			names = append(names, s.Name)
		}
	}
	return names
}

// NeededChecks returns the checks that the server needs, itself or through other servers.
func (s *Server) NeededChecks() []*Check {
	return needs{servers: []*Server{s}}.allChecks()
}

// Prerequisites returns the commands that a server needs, each with those servers, and the cached ones that only a check needs.
func (c *Config) Prerequisites() map[*Check][]*Server {
	neededBy := map[*Check][]*Server{}
	for _, check := range c.Checks {
		for _, need := range check.Needs {
			if need.Cache {
				neededBy[need] = nil
			}
		}
	}
	for _, s := range c.Servers {
		for _, need := range WithNeeds(s.NeededChecks()) {
			neededBy[need] = append(neededBy[need], s)
		}
	}
	maps.DeleteFunc(neededBy, func(check *Check, _ []*Server) bool { return check.Command() == nil })
	return neededBy
}

// allChecks returns the checks, after those that the servers need.
func (n needs) allChecks() (all []*Check) {
	var seen []*Server
	var visit func(needs)
	visit = func(n needs) {
		for _, s := range n.servers {
			if !slices.Contains(seen, s) {
				seen = append(seen, s)
				visit(s.needs)
			}
		}
		all = append(all, n.checks...)
	}
	visit(n)
	return all
}

// Servers returns the check's own server and all that it needs, also through other checks. Each comes after those that it needs.
func (c *Check) Servers() []*Server {
	if own := c.Server; len(c.Needs)+len(c.NeededServers) == 0 && own != nil && len(own.needs.servers) == 0 {
		return []*Server{own} // the usual case, for thousands of routes
	}
	return c.needs().allServers()
}

func (c *Check) needs() needs {
	if c.Server == nil {
		return needs{c.Needs, c.NeededServers}
	}
	return needs{c.Needs, append(slices.Clip(c.NeededServers), c.Server)}
}

func (n needs) allServers() (all []*Server) {
	seen := map[*Check]bool{}
	var visit func(needs)
	visit = func(n needs) {
		for _, check := range n.checks {
			if !seen[check] {
				seen[check] = true
				visit(check.needs())
			}
		}
		for _, s := range n.servers {
			if !slices.Contains(all, s) {
				visit(s.needs)
				all = append(all, s)
			}
		}
	}
	visit(n)
	return all
}

// WithNeededServers returns the servers and all that they need, each after those that it needs.
func WithNeededServers(servers []*Server) []*Server {
	return needs{servers: servers}.allServers()
}

// SettingsOf returns the servers in the form that runs them.
func SettingsOf(servers []*Server) []*server.Settings {
	settings := make([]*server.Settings, len(servers))
	for i, s := range servers {
		settings[i] = &s.Settings
	}
	return settings
}

// completeServers fills in what each server gets from its needs, which have no cycle.
func (c *Config) completeServers() error {
	for i, s := range c.Servers {
		s.Requires = SettingsOf(s.needs.allServers())
		for _, check := range WithNeeds(s.NeededChecks()) {
			s.Captures = append(s.Captures, check.captures()...)
		}
		for _, other := range c.Servers[:i] {
			// Only a mention makes the clash matter.
			if name := server.URLVariable(s.Name); s.Name != "" && other.Name != "" && name == server.URLVariable(other.Name) && c.mentionsServer(s.Name) {
				return fmt.Errorf("%s: name: %q and %q both give the variable %s\nhint: rename one", place("servers", i), other.Name, s.Name, name)
			}
		}
	}
	return nil
}

func (c *Config) mentionsServer(name string) bool {
	return server.Mentions(c.Text, nil, server.URLVariable(name), server.PortVariable(name))
}
