package config

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/expand"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
)

// ReadSecrets collects the secrets of the configuration, and those in the
// environment and .env files of its commands and of any others given.
func (c *Config) ReadSecrets(commands ...redact.Command) *redact.Project {
	folder := func(dir string) string { return proc.Command{Root: c.Root, Dir: dir}.WorkDir() }
	secrets := slices.Clone(c.Secrets)
	for _, server := range c.Servers {
		commands = append(commands, redact.Command{Folder: folder(server.Dir), Script: server.Run, Env: server.Env})
		secrets = append(secrets, headerSecrets(server.Headers)...)
	}
	var previous any
	for _, check := range c.Checks {
		if command := check.Command(); command != nil {
			commands = append(commands, redact.Command{Folder: folder(command.Dir), Script: command.Run, Args: command.Args, Env: command.Env})
		}
		if script := check.Source.PathsFrom; script != "" {
			commands = append(commands, redact.Command{Folder: c.Root, Script: script})
		}
		secrets = append(secrets, redact.SecretsInResponse(check.Source.Path+check.Source.Sitemap)...)
		if settings, ok := check.Settings.(*route.Settings); ok && check.Settings != previous { // the paths of one table share their settings
			secrets = append(secrets, c.requestSecrets(settings)...)
		}
		previous = check.Settings
	}
	project := redact.NewProject(c.Root, commands)
	project.Add(secrets...)
	return project
}

// headerSecrets returns the values that variables put into a server's headers, or else the credentials that are written out in them.
func headerSecrets(headers map[string]string) (secrets []string) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		variables := slices.DeleteFunc(expand.Names(headers[name]), IsRunVariable)
		for _, variable := range variables {
			secrets = append(secrets, os.Getenv(variable))
		}
		if len(variables) == 0 {
			secrets = append(secrets, redact.SecretsInVariable(name, headers[name])...)
		}
	}
	return secrets
}

// requestSecrets returns the credentials that are written out in a request's body and headers.
func (c *Config) requestSecrets(settings *route.Settings) []string {
	secrets := redact.SecretsInResponse("?" + settings.Body)
	for _, name := range slices.Sorted(maps.Keys(settings.Headers)) {
		// If a variable supplied the secret, the rest of the header stays readable: it may hold the mistake.
		if value := settings.Headers[name]; redact.String(value, c.Secrets) == redact.String(value, nil) {
			secrets = append(secrets, redact.SecretsInVariable(name, value)...)
		}
	}
	return secrets
}

// expandedSecrets returns the values that variables supplied, except those that
// are only part of a host or path, which a summary must show.
func expandedSecrets(expanded []string, source web.Source) []string {
	addresses := strings.Join(source.Paths, " ") + " " + source.Path + " " + source.Sitemap
	var secrets []string
	for _, value := range expanded {
		if !strings.Contains(addresses, value) || strings.Contains(addresses, "="+value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}
