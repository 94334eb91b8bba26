package install

import (
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/testenv"
)

func TestReleasedEntriesBecomeThoseOfANewInstall(t *testing.T) {
	for _, name := range []string{"claude", "codex", "gemini", "copilot"} {
		agent, _ := agents.Find(name)
		released, err := os.ReadFile("testdata/released-" + name + ".json")
		if err != nil {
			t.Fatal(err)
		}
		fresh, _ := installInNewRepo(t, name, nil)
		p, in := installInNewRepo(t, name, map[string]string{agent.HookFile: string(released)})
		lines := func(p testenv.Project) []string {
			return slices.Sorted(strings.Lines(strings.ReplaceAll(p.Read(agent.HookFile), ",\n", "\n")))
		}
		if !slices.Equal(lines(p), lines(fresh)) {
			t.Errorf("%s became:\n%s", agent.HookFile, p.Read(agent.HookFile))
		}
		for _, text := range []string{p.Read(agent.HookFile), string(released)} {
			p.Write(agent.HookFile, text)
			if p.Must(in.uninstallAgent(agent)); p.Read(agent.HookFile) != "" {
				t.Errorf("uninstall left:\n%s", p.Read(agent.HookFile))
			}
		}
	}
}

func TestAWindowsPathIsWrittenAsEachShellNeedsIt(t *testing.T) {
	for target, c := range map[string]struct{ file, want string }{
		"gemini":  {".gemini/settings.json", `"C:'/Program Files/v/verify.exe' hook stop --agent gemini; exit 0"`},
		"codex":   {".codex/hooks.json", `"C:\"\\Program Files\\v\\verify.exe\" hook stop --agent codex"`},
		"copilot": {".github/hooks/verify.json", `"C:\"\\Program Files\\v\\verify.exe\" hook stop --agent copilot; exit 0"`},
		"git":     {gitHook, `PATH="$PATH":'/c/Program Files/v' verify hook pre-commit`},
	} {
		p, in := installInNewRepo(t, target, nil)
		shared := p.Read(c.file)
		moved := *in
		moved.executable, moved.onPath = "C:/Program Files/v/verify.exe", target == "git"
		if p.Must(moved.install(t.Context(), target)); !strings.Contains(p.Read(c.file), c.want) {
			t.Errorf("no %s in:\n%s", c.want, p.Read(c.file))
		}
		if p.Must(in.install(t.Context(), target)); p.Read(c.file) != shared {
			t.Errorf("%s does not change back:\n%s", c.file, p.Read(c.file))
		}
	}
}

func TestEveryInvocationIsReadBack(t *testing.T) {
	testenv.FixSeed(t)
	name := rapid.StringOfN(rapid.RuneFrom([]rune("a1 ./-,;@#$%&'\"`\\(){}’“é")), 1, 8, -1)
	rapid.Check(t, func(t *rapid.T) {
		root := rapid.SampledFrom([]string{"/", "C:/"}).Draw(t, "root")
		v := invocation{root + name.Draw(t, "program"), "-C", name.Draw(t, "dir")}
		if text := shell.QuoteForPowerShellToo(v...); !slices.Equal(parseInvocation(text), v) {
			t.Fatalf("%s is read as %q", text, []string(parseInvocation(text)))
		}
	})
}
