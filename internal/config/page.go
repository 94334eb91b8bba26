package config

import (
	"github.com/verify/verify/checks"
)

// Page is the check that a [[dom]] table with these keys would be. Empty keys
// are left out, and it takes the server and the login of a check of the same path.
func (c *Config) Page(keys map[string]string) (*Check, error) {
	raw := table{}
	for key, value := range keys {
		if value != "" {
			raw[key] = value
		}
	}
	t, err := c.readTable(checks.DOM, raw)
	if err != nil {
		return nil, err
	}
	page := t.checks[0]
	for _, known := range c.Checks {
		if known.Source.Path != page.Source.Path {
			continue
		}
		if t.visit.Server == "" {
			page.Server = known.Server
		}
		if t.visit.Login == "" && known.Login != nil {
			t.visit.Login = known.Login.Name
		}
		break
	}
	return page, t.linkNeeds(newIndex(c.Checks))
}
