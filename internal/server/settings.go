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
	// URL is expanded at the start, when the port is known.
	URL string `toml:"url"`
	// Ready is a path that must answer without an error before checks begin.
	Ready string `toml:"ready"`
	// Log is a file to read beside the server's own output.
	Log string            `toml:"log"`
	Dir string            `toml:"dir"`
	Env map[string]string `toml:"env"`
	// Reuse takes whatever already answers at a fixed URL.
	Reuse   bool          `toml:"reuse"`
	Timeout time.Duration `toml:"timeout"`
}

// Validate names the first key that is wrong.
func (s Settings) Validate() error {
	if written := strings.ReplaceAll(s.URL, portReference, "3000"); written != "" && !strings.Contains(written, "${") {
		if _, err := parseBase(written); err != nil {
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

// picksPort reports whether the port is ours to choose.
func (s Settings) picksPort() bool {
	return s.Run != "" && s.Env["PORT"] == "" && strings.Contains(cmp.Or(s.URL, defaultURL), portReference)
}

// address expands the URL. An empty port leaves ${PORT} to the environment.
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

// environment gives the command its port, also where env refers to it.
func (s Settings) environment(port string) (env map[string]string, err error) {
	env = map[string]string{"PORT": port}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if env[name], err = expandWithPort(s.Env[name], port); err != nil {
			return nil, err
		}
	}
	return env, nil
}

// Folder is where the server runs.
func (s Settings) Folder(root string) string {
	return under(root, s.Dir)
}

// logFile looks in dir first, where a server's own paths start, and then in the root.
func (s Settings) logFile(root string) string {
	if s.Log == "" {
		return ""
	}
	inDir, inRoot := under(s.Folder(root), s.Log), under(root, s.Log)
	if exists(inRoot) && !exists(inDir) || strings.HasPrefix(inRoot, s.Folder(root)+string(filepath.Separator)) {
		return inRoot
	}
	return inDir
}

func under(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
