package server

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/hostpath"
	"github.com/verify/verify/internal/web"
)

const (
	portReference  = "${PORT}"
	defaultURL     = "http://localhost:" + portReference
	defaultTimeout = time.Minute
	schemeTCP      = "tcp"
)

// Settings are the keys of a [[servers]] table.
type Settings struct {
	Name string `toml:"name"`
	// Run is a shell command. Without it, URL is a server that is already up.
	Run string `toml:"run"`
	// URL is expanded when the server starts, once the port is known.
	URL string `toml:"url"`
	// Ready is a path that must answer without an error before checks begin.
	Ready string `toml:"ready"`
	// Log is a file to read in addition to the server's output.
	Log string            `toml:"log"`
	Dir string            `toml:"dir"`
	Env map[string]string `toml:"env"`
	// Reuse uses a server that is already listening at a fixed URL, instead of starting one.
	Reuse   bool          `toml:"reuse"`
	Timeout time.Duration `toml:"timeout"`
	// Headers go with every request to the server, and Insecure accepts its certificate.
	Headers  map[string]string `toml:"headers" json:",omitempty"`
	Insecure bool              `toml:"insecure" json:",omitempty"`
	// Keep is how long the server stays up after a run.
	Keep time.Duration `toml:"keep" json:"-"`
	// Inputs are globs. nil means every file, and an empty list none.
	Inputs []string `toml:"inputs" json:",omitzero"`
	// Reloads are globs of the inputs that the server reloads by itself.
	Reloads []string `toml:"reloads" json:",omitempty"`

	// Label names the server in summaries and logs. It is unique in its configuration.
	Label string `toml:"-" json:"-"`
	// Requires holds the servers that it needs, also through checks and other servers. Each comes after its own.
	Requires []*Settings `toml:"-" json:"-"`
	// Captures names the values that it gets from the routes that it needs.
	Captures []string `toml:"-" json:"-"`
}

// Validate returns an error for the first invalid key.
func (s Settings) Validate() error {
	if sample := strings.ReplaceAll(s.URL, portReference, "3000"); sample != "" && !strings.Contains(sample, "${") {
		if _, err := parseBase(sample); err != nil {
			return fmt.Errorf("url: %q %w", s.URL, errNotBase)
		}
	}
	if err := web.ValidateHeaders(s.Headers); err != nil {
		return err
	}
	switch {
	case !s.SpeaksHTTP() && s.Ready != "" && !web.IsURL(s.Ready):
		return errors.New("ready: a tcp:// server has no paths; write a whole URL, or drop the key")
	case !s.SpeaksHTTP() && (s.Insecure || len(s.Headers) > 0):
		return errors.New("url: headers and insecure are for HTTP; write http:// or https://, or drop them")
	case s.Run == "" && (s.Keep > 0 || len(s.Reloads) > 0):
		return errors.New("run: missing, and keep and reloads are for a server that verify starts; add run, or drop them")
	case s.Reuse && s.Run != "" && s.PicksPort():
		return errors.New(`reuse: needs a fixed address to look at; write url = "http://localhost:3000"`)
	case s.Ready != "" && !strings.HasPrefix(s.Ready, "/") && !web.IsURL(s.Ready):
		return fmt.Errorf("ready: %q is not a path; start it with /", s.Ready)
	default:
		return nil
	}
}

// SpeaksHTTP is false for a tcp:// server.
func (s Settings) SpeaksHTTP() bool {
	return !strings.HasPrefix(strings.ToLower(s.URL), schemeTCP+"://")
}

// PicksPort reports whether verify chooses the port.
func (s Settings) PicksPort() bool {
	return s.Run != "" && s.Env["PORT"] == "" && strings.Contains(cmp.Or(s.URL, defaultURL), portReference)
}

// Address expands the URL. port is the one that verify has picked, if it does.
func (s Settings) Address(port string, variables Variables) (*url.URL, error) {
	expanded, err := variables.expand(cmp.Or(s.URL, defaultURL), cmp.Or(port, s.Env["PORT"]))
	if err != nil {
		return nil, err
	}
	address, err := parseBase(expanded)
	if err != nil {
		return nil, fmt.Errorf("the server's url %q %w", expanded, err)
	}
	return address, nil
}

var errNotBase = errors.New(`is not a server's address; write http://, https:// or tcp://, the host and the port, such as "http://localhost:3000"`)

func parseBase(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || !web.IsHTTP(u) && (u.Scheme != schemeTCP || u.Hostname() == "" || u.Port() == "") || u.RawQuery != "" || u.Fragment != "" {
		return nil, errNotBase
	}
	return u, nil
}

// Origin returns how to speak to the server at its address.
func (s Settings) Origin(address *url.URL, variables Variables) (checks.Origin, error) {
	headers, err := variables.expandAll(s.Headers, web.Port(address))
	return checks.Origin{Headers: headers, Insecure: s.Insecure}, cmp.Or(err, web.ValidateHeaders(headers))
}

// Environment returns the variables that the server's command gets on top of verify's own.
func (s Settings) Environment(address *url.URL, variables Variables) (map[string]string, error) {
	own, err := variables.expandAll(s.Env, web.Port(address))
	// Python trusts a .pyc whose source has the same size and second, so it would miss a quick edit.
	env := map[string]string{"PORT": web.Port(address), "PYTHONDONTWRITEBYTECODE": "1"}
	maps.Copy(env, variables)
	maps.Copy(env, own)
	return env, err
}

// WorkDir returns the server's working directory.
func (s Settings) WorkDir(root string) string {
	return hostpath.Resolve(root, s.Dir)
}

// LogFile resolves Log against Dir, or against the root if it exists only there or already starts with Dir.
func (s Settings) LogFile(root string) string {
	if s.Log == "" {
		return ""
	}
	inDir, inRoot := hostpath.Resolve(s.WorkDir(root), s.Log), hostpath.Resolve(root, s.Log)
	if exists(inRoot) && !exists(inDir) || strings.HasPrefix(inRoot, s.WorkDir(root)+string(filepath.Separator)) {
		return inRoot
	}
	return inDir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
