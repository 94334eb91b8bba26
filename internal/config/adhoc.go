package config

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/web"
)

// AdHoc is the configuration that a command line stands for: args are one
// command's argument list for tests and linters, and URLs for other kinds.
func AdHoc(dir string, kind checks.Kind, args []string) (*Config, error) {
	c := defaults()
	check := Check{Kind: kind, Settings: kinds.Of(kind).NewSettings()}
	if command := check.Command(); command != nil {
		command.Args, check.Name = args, commandName(strings.Join(args, " "))
		c.Checks = []*Check{&check}
	} else {
		for _, url := range args {
			visit := check
			visit.Name, visit.Source = url, web.Source{Path: url}
			if err := visit.Source.Validate(); err != nil {
				return nil, err
			}
			c.Checks = append(c.Checks, &visit)
		}
	}
	var err error
	c.Root, err = RealFolder(dir)
	return c, err
}
