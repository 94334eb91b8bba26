package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

func TestDocumentedHarnessRunsAgentUntilTestsPass(t *testing.T) {
	page, err := os.ReadFile("../../docs/harness.md")
	_, recipe, found := strings.Cut(string(page), "```sh\n#!/bin/sh\n")
	if err != nil || !found {
		t.Fatalf("docs/harness.md has no script: %v", err)
	}
	recipe, _, _ = strings.Cut(recipe, "```")
	project := testenv.NewProject(t, map[string]string{
		"checks.toml": "[[tests]]\nrun = 'cat results.tap'\n",
		"results.tap": "1..1\nnot ok 1 total\n",
		"PROMPT.md":   "Fix the cart.\n",
	})
	harness := func(agent string) error {
		cmd := exec.Command("sh", "-c", recipe, "harness.sh", "sh", "-c", agent)
		cmd.Dir = project.Root
		return cmd.Run()
	}

	if harness("echo Done.") == nil {
		t.Error("the harness exited 0 although the agent fixed nothing")
	}
	project.Must(harness(`cat >>prompts; printf '1..1\nok 1 total\n' >results.tap`))
	for _, want := range []string{"Fix the cart.\n", "## Current Test State", "FAIL total"} {
		if prompts := project.Read("prompts"); strings.Count(prompts, want) != 1 {
			t.Errorf("want %q once in the prompts:\n%s", want, prompts)
		}
	}
}
