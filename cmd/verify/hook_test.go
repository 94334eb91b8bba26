package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/verify/verify/internal/agents"
)

func TestAPanicInAHookBecomesOneLine(t *testing.T) {
	out, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	defer out.Close()
	os.Stdout = out

	hook := agentHook{event: agents.Prompt, agentName: "copilot"}
	hook.reply(t.Context(), func(agents.Agent) (string, error) { panic("oops") })

	got, _ := os.ReadFile(out.Name())
	if want := `{"additionalContext":"ERR  verify -- not run: a bug in verify: oops\n"}`; strings.TrimSpace(string(got)) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
