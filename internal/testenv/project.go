package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/verify/verify/internal/git"
)

// Project is a temporary project directory for a test.
type Project struct {
	t    testing.TB
	Root string
}

// NewProject creates a project from a map of file names to contents.
func NewProject(t testing.TB, files map[string]string) Project {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := Project{t, root}
	for name, text := range files {
		p.Write(name, text)
	}
	return p
}

// Path is the absolute path of a file of the project.
func (p Project) Path(name string) string {
	return filepath.Join(p.Root, name)
}

// Must fails the test on an error.
func (p Project) Must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Write writes a file, creating its parent directories.
func (p Project) Write(name, text string) {
	p.t.Helper()
	p.Must(os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	p.Must(os.WriteFile(p.Path(name), []byte(text), 0o644))
}

// Read returns a file's text, which is empty if there is no such file.
func (p Project) Read(name string) string {
	text, _ := os.ReadFile(p.Path(name))
	return string(text)
}

// Git runs git in the project, ignoring the user's and the system's git configuration.
func (p Project) Git(args ...string) string {
	p.t.Helper()
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}
	settings = append(settings, "-c", "gc.auto=0") // a background gc would race with the removal of the project
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Dir = p.Root
	cmd.Env = append(git.WithoutRepositoryEnv(os.Environ()), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// Commit commits every file, in a new repository if there is none.
func (p Project) Commit() Project {
	p.t.Helper()
	p.Git("init", "-q")
	p.Git("add", "-A")
	p.Git("commit", "-q", "--allow-empty", "-m", "Save")
	return p
}
