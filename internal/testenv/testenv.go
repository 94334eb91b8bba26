// Package testenv holds test helpers that several packages share: required programs, temporary projects and waits.
package testenv

import (
	"flag"
	"os"
	"os/exec"
	"testing"
	"time"
)

// Need returns the path of a program. Without it the test is skipped, but
// fails in CI, where a skip would hide a broken set-up.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		skipOrFail(t, program)
	}
	return path
}

// NeedPython is Need for an interpreter that has a module. Debian's modules are
// for its own interpreter, which may not be the first on PATH.
func NeedPython(t testing.TB, module string) string {
	t.Helper()
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import "+module).Run() == nil {
			return python
		}
	}
	skipOrFail(t, "Python's "+module)
	return ""
}

func skipOrFail(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed; .ci/run installs it", what)
	}
	t.Skipf("%s is not installed", what)
}

// FixSeed fixes the seed of rapid's property tests, unless -rapid.seed is given.
func FixSeed(t testing.TB) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed != nil && seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}

// Eventually fails the test unless the condition becomes true within a minute.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	if !WaitFor(condition) {
		t.Fatalf("gave up waiting until %s", what)
	}
}

// WaitFor reports whether the condition becomes true within a minute.
func WaitFor(condition func() bool) bool {
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
