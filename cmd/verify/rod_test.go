//go:build unix

package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

// The init function of rod's lib/defaults (v0.116.2) panics on these arguments.
func TestRodOptionsReachTheUsersCommand(t *testing.T) {
	project := testenv.NewProject(t, map[string]string{".rod": "x", "checks.toml": ""})
	cmd := exec.Command("verify", "lint", "--", "sh", "-c", `echo "$* $rod ${DISABLE_ROD_FLAG-unset}" > seen`, "sh", "--rod=x", "-rod", "y")
	cmd.Dir = project.Root
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "DISABLE_ROD_FLAG=") }), "rod=z")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if seen, _ := os.ReadFile(project.Path("seen")); string(seen) != "--rod=x -rod y z unset\n" {
		t.Errorf("the command saw %q", seen)
	}
}
