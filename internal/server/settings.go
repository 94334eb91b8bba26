package server

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/internal/expand"
	"github.com/verify/verify/internal/web"
)

const (
	portReference  = "${PORT}"
	defaultURL     = "http://localhost:" + portReference
	defaultTimeout = time.Minute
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
}

// Validate returns an error for the first invalid key.
func (s Settings) Validate() error {
	if sample := strings.ReplaceAll(s.URL, portReference, "3000"); sample != "" && !strings.Contains(sample, "${") {
		if _, err := parseBase(sample); err != nil {
			return fmt.Errorf("url: %q %w", s.URL, errNotBase)
		}
	}
	switch {
	case s.Reuse && s.Run != "" && s.picksPort():
		return errors.New(`reuse: needs a fixed address to look at; write url = "http://localhost:3000"`)
	case s.Ready != "" && !strings.HasPrefix(s.Ready, "/") && !web.IsURL(s.Ready):
		return fmt.Errorf("ready: %q is not a path; start it with /", s.Ready)
	default:
		return nil
	}
}

// picksPort reports whether verify chooses the port.
func (s Settings) picksPort() bool {
	return s.Run != "" && s.Env["PORT"] == "" && strings.Contains(cmp.Or(s.URL, defaultURL), portReference)
}

// address expands the URL. If port is empty, ${PORT} comes from the environment.
func (s Settings) address(port string) (*url.URL, error) {
	expanded, err := expandWithPort(cmp.Or(s.URL, defaultURL), port)
	if err != nil {
		return nil, err
	}
	address, err := parseBase(expanded)
	if err != nil {
		return nil, fmt.Errorf("the server's url %q %w", expanded, err)
	}
	return address, nil
}

func expandWithPort(text, port string) (string, error) {
	return expand.String(text, func(name string) (string, bool) {
		if name == "PORT" && port != "" {
			return port, true
		}
		return os.LookupEnv(name)
	})
}

var errNotBase = errors.New(`is not a server's address; write http:// or https://, the host and the port, such as "http://localhost:3000"`)

func parseBase(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || !web.IsHTTP(u) || u.RawQuery != "" || u.Fragment != "" {
		return nil, errNotBase
	}
	return u, nil
}

// environment returns Env with PORT set and variables expanded.
func (s Settings) environment(port string) (env map[string]string, err error) {
	env = map[string]string{"PORT": port}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if env[name], err = expandWithPort(s.Env[name], port); err != nil {
			return nil, err
		}
	}
	return env, nil
}

// WorkDir returns the server's working directory.
func (s Settings) WorkDir(root string) string {
	return resolve(root, s.Dir)
}

// LogFile resolves Log against Dir, or against the root if it exists only there or already starts with Dir.
func (s Settings) LogFile(root string) string {
	if s.Log == "" {
		return ""
	}
	inDir, inRoot := resolve(s.WorkDir(root), s.Log), resolve(root, s.Log)
	if exists(inRoot) && !exists(inDir) || strings.HasPrefix(inRoot, s.WorkDir(root)+string(filepath.Separator)) {
		return inRoot
	}
	return inDir
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
