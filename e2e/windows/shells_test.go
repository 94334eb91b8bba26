//go:build e2e

package windows

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/testenv"
)

// hookRun is how an agent runs an entry on Windows.
type hookRun struct {
	agent, key, shell string
	// form is what the agent makes of the command.
	form string
	// mustExitZero is set where a teammate without verify would else lose a prompt or a tool call.
	mustExitZero bool
}

const payload = `{"session_id": "%s"}`

func hookRuns() (all []hookRun) {
	for _, powerShell := range []string{"pwsh", "powershell"} {
		all = append(all,
			hookRun{"claude", "command", powerShell, "%s", true},
			hookRun{"codex", "commandWindows", powerShell, "%s", false},
			hookRun{"gemini", "command", powerShell, "%s; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }", true},
			hookRun{"copilot", "powershell", powerShell, "%s", true},
			hookRun{"cursor", "command", powerShell, "'{}' | & %s", false},
		)
	}
	return append(all, hookRun{"claude", "command", "sh", "%s", true}, hookRun{"codex", "commandWindows", "cmd", "%s", false})
}

// shellCommand skips the test if the shell is missing.
func shellCommand(t *testing.T, name, line string) *exec.Cmd {
	if name == "sh" {
		return proc.NewCmd([]string{"sh", "-c", line})
	}
	if _, err := exec.LookPath(name); err != nil || underWine && name != "cmd" {
		t.Skipf("%s is not installed", name)
	}
	if name == "cmd" {
		return cmdExe(line)
	}
	return exec.Command(name, "-NoProfile", "-NonInteractive", "-Command", line)
}

func (r hookRun) command(t *testing.T, p testenv.Project) *exec.Cmd {
	agent, _ := agents.Find(r.agent)
	entry := gjson.Get(p.Read(agent.HookFile), "hooks."+agent.EventNames[agents.Stop][0]+".0")
	return shellCommand(t, r.shell, fmt.Sprintf(r.form, entry.Get("[hooks.0."+r.key+","+r.key+"].0").Str))
}

func TestInstalledHooksRunInEachAgentsShell(t *testing.T) {
	bin := useTools(t)
	place(bin, *verifyPath, "Program Files/"+exe("verify"))
	for _, r := range hookRuns() {
		t.Run(r.agent+" in "+r.shell, func(t *testing.T) {
			shellCommand(t, r.shell, "")
			const config = "my checks.toml"
			p := testenv.NewProject(t, map[string]string{config: unitCheck, "cases": failing})
			install := func(program string) {
				if out, code := run(p, exec.Command(program, "--config", config, "install", r.agent), ""); code != 0 || strings.Contains(out, "kept") {
					t.Fatal(out)
				}
			}
			expectBlock := func(session string) {
				t.Helper()
				out, code := run(p, r.command(t, p), fmt.Sprintf(payload, session))
				if code != 0 || !json.Valid([]byte(out)) || !strings.Contains(out, "test_total") {
					t.Errorf("%q: exit %d, and:\n%s", r.command(t, p).Args, code, out)
				}
			}
			install("verify")
			expectBlock("on the path")

			p.Must(os.Rename(bin.Path(exe("verify")), bin.Path("away")))
			defer func() { p.Must(os.Rename(bin.Path("away"), bin.Path(exe("verify")))) }()
			if _, err := exec.LookPath("verify"); err == nil {
				t.Skip("another verify is installed")
			}
			if out, code := run(p, r.command(t, p), ""); r.mustExitZero && code != 0 {
				t.Errorf("without verify: exit %d, and:\n%s", code, out)
			}
			if runtime.GOOS == "windows" {
				install(bin.Path("Program Files/verify.exe"))
				p.Write("cases", failing+"# edited\n")
				expectBlock("by its path")
			}
		})
	}
}

func TestPowerShellReadsQuotedWordsAsText(t *testing.T) {
	words := []string{"a b", "bob's", "a,b", "@a", "$HOME", "a;b", "a’; exit 3; ’", "a“b", "a'$(exit 3)", "a`n", "#a", "-a.b", "(a)", "{a}", "a&b", "café"}
	for _, name := range []string{"pwsh", "powershell"} {
		for _, quote := range []func(...string) string{shell.QuoteForPowerShellToo, shell.QuoteForWindows} {
			t.Run(name, func(t *testing.T) {
				p := testenv.NewProject(t, nil)
				line := "function save { [IO.File]::WriteAllLines(\"$PWD/out\", [string[]]$args) }; save " + quote(words...)
				out, _ := run(p, shellCommand(t, name, line), "")
				if got := strings.FieldsFunc(p.Read("out"), func(r rune) bool { return r == '\r' || r == '\n' }); !slices.Equal(got, words) {
					t.Errorf("%s gives %q\n%s", line, got, out)
				}
			})
		}
	}
}
