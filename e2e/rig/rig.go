//go:build e2e

// Package rig runs real agent CLIs against a mock model on loopback, and records
// their requests. A CLI gets an empty environment, a fresh home directory, a
// dummy key, and a proxy that refuses everything.
package rig

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/verify/verify/internal/shell"
)

const commandTimeout = 5 * time.Minute

// binDir holds the verify under test.
var binDir string

// Main is a suite's TestMain. It builds verify, and runs the tests.
func Main(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "verify-rig-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	if out, err := exec.Command("go", "build", "-o", binDir, "github.com/verify/verify/cmd/verify").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, out))
	}
	m.Run()
}

// Rig is one agent's CLI, its model, and a git repository to work in.
type Rig struct {
	// Dir is where commands run. It starts as the repository's root.
	Dir string
	// Argv runs the agent, which reads the prompt from stdin and prints JSON.
	Argv []string
	// Act, if set, returns the shell command that the model asks for, or "" to end the turn.
	Act func(Request) (shell string)

	t          *testing.T
	env        []string
	home       string
	askingArgv []string
	model      *model
	next       func(Request) Step
}

// New prepares the named agent, which must be on PATH. Without a name, it prepares
// only the repository and the environment.
func New(t *testing.T, agent string) *Rig {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &Rig{t: t, Dir: dir}
	r.model = &model{act: r.act}
	home := t.TempDir()
	cli := cliOf(agent, serve(t, r.model), home, dir)
	r.Argv, r.env = cli.argv, append(emptyEnvironment(t, home), cli.env...)
	r.home, r.askingArgv = home, cli.askingArgv
	writeFiles(t, home, cli.files)
	// Codex runs commands in a login shell, where /etc/profile resets PATH.
	writeFiles(t, home, map[string]string{".profile": "PATH=" + shell.Quote(searchPath()) + "\n"})
	r.Run("", "git", "init", "-q")
	t.Cleanup(func() { _, _, _ = r.Try("", "verify", "hook", "shell") }) // ends a background run, which would write to Dir
	return r
}

func (r *Rig) act(request Request) Step {
	switch {
	case r.next != nil:
		return r.next(request)
	case r.Act != nil:
		return Shell(r.Act(request))
	default:
		return Step{}
	}
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func searchPath() string {
	return binDir + string(filepath.ListSeparator) + os.Getenv("PATH")
}

func emptyEnvironment(t *testing.T, home string) []string {
	proxy := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	env := []string{
		"HOME=" + home, "TMPDIR=" + t.TempDir(), "PATH=" + searchPath(),
		"SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=dumb", "DO_NOT_TRACK=1",
		"GIT_AUTHOR_NAME=dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=dev", "GIT_COMMITTER_EMAIL=dev@example.com",
	}
	for _, setting := range []string{"http_proxy=" + proxy, "https_proxy=" + proxy, "all_proxy=" + proxy, "no_proxy=127.0.0.1,localhost"} {
		name, value, _ := strings.Cut(setting, "=")
		env = append(env, setting, strings.ToUpper(name)+"="+value)
	}
	return env
}

// Write creates files below Dir.
func (r *Rig) Write(files map[string]string) {
	r.t.Helper()
	writeFiles(r.t, r.Dir, files)
}

// WriteHome creates files in the agent's home directory.
func (r *Rig) WriteHome(files map[string]string) {
	r.t.Helper()
	writeFiles(r.t, r.home, files)
}

// WithholdApproval makes a shell command that writes a file need an approval, which nobody gives.
func (r *Rig) WithholdApproval() {
	r.Argv = r.askingArgv
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Try runs a command in Dir, in the agent's environment, with verify on PATH.
func (r *Rig) Try(stdin string, argv ...string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "env", argv...) // env searches the command's PATH, not the test's
	var out, errOut bytes.Buffer
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.Dir, r.env, 5*time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errOut
	err = cmd.Run()
	return out.String(), errOut.String(), err
}

// Run is Try for a command that must succeed.
func (r *Rig) Run(stdin string, argv ...string) (stdout string) {
	r.t.Helper()
	stdout, stderr, err := r.Try(stdin, argv...)
	if err != nil {
		r.t.Fatalf("%s: %v\n%s%s", strings.Join(argv, " "), err, stdout, stderr)
	}
	return stdout
}

// Prompt runs the agent once, and returns the requests of that run.
func (r *Rig) Prompt(text string, args ...string) []Request {
	r.t.Helper()
	before := len(r.Requests())
	r.Run(text, slices.Concat(r.Argv, args)...)
	return r.Requests()[before:]
}

// Requests returns every request so far.
func (r *Rig) Requests() []Request {
	r.model.mu.Lock()
	defer r.model.mu.Unlock()
	return slices.Clone(r.model.requests)
}
