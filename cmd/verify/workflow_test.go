package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/verify/verify/internal/testenv"
)

func TestDocumentedWorkflowRunsEachCheckOnce(t *testing.T) {
	testenv.Need(t, "jq")
	testenv.Need(t, "make")
	page, err := os.ReadFile("../../docs/ci.md")
	if err != nil {
		t.Fatal(err)
	}
	steps := regexp.MustCompile(`(?m) run: (.*\bverify .*)`).FindAllStringSubmatch(string(page), -1)
	if len(steps) != 3 {
		t.Fatalf("found the steps %q, want three: list, lint and test", steps)
	}
	outside := testenv.NewProject(t, nil)
	p := testenv.NewProject(t, map[string]string{
		"checks.toml": `tests = [{ name = "unit", run = "make unit" }, { name = "integration", run = "make integration" }]
lint = [{ run = "make lint" }]`,
		"Makefile": "unit integration lint:\n\techo $@ >>\"$$RAN\"\n",
	})
	run := func(step, suite string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", step)
		cmd.Dir, cmd.Env = p.Root, append(os.Environ(), "GITHUB_OUTPUT="+outside.Path("output"), "RAN="+outside.Path("ran"), "SUITE="+suite)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", step, err, out)
		}
	}

	run(steps[0][1], "")
	run(steps[1][1], "")
	var suites []string
	p.Must(json.Unmarshal([]byte(strings.TrimPrefix(outside.Read("output"), "suites=")), &suites))
	for _, suite := range suites {
		run(steps[2][1], suite)
	}
	if diff := cmp.Diff("lint\nunit\nintegration\n", outside.Read("ran")); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
