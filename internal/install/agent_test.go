package install

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/testenv"
)

const claudeFile = ".claude/settings.json"

// installerOf returns an installer for the project, and its output.
func installerOf(p testenv.Project) (*installer, *strings.Builder) {
	var output strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&output, format+"\n", args...) }
	return &installer{root: p.Root, configName: "checks.toml", executable: "/opt/my tools/verify", onPath: true, say: say}, &output
}

// commands returns the commands that a settings file runs at an event, one per line.
func commands(t interface{ Fatalf(string, ...any) }, text, event string) string {
	standard, err := hujson.Standardize([]byte(strings.TrimPrefix(text, byteOrderMark)))
	if err != nil || !json.Valid(standard) {
		t.Fatalf("%v in:\n%s", err, text)
	}
	var found []string
	for _, command := range gjson.GetBytes(standard, "hooks."+event+".#.hooks.#.command|@flatten").Array() {
		found = append(found, command.Str)
	}
	return strings.Join(found, "\n")
}

const stopCommand = "verify hook stop --agent claude; exit 0"

func TestUninstallRestoresSettingsByteForByte(t *testing.T) {
	for name, text := range map[string]string{
		"plain":           "{\n  \"z\": 1.50,\n  \"a\": \"\\u00e9<&>\"\n}\n",
		"one line":        `{"z":1,"hooks":{"Stop":[{"hooks":[{"command":"mine"}]}]},"a":2}`,
		"tabs and CRLF":   "{\r\n\t\"hooks\": {\r\n\t\t\"PreCompact\": []\r\n\t}\r\n}\r\n",
		"byte-order mark": "\ufeff{\n    \"a\": 1\n}",
		"comments":        "// top\n{\n  /* first */ \"a\": 1 // why\n  // last\n}\n// end\n",
		"only a comment":  "{\n  // nothing yet\n}\n",
		"final commas":    "{\n  \"hooks\": {\n    \"Stop\": [\n      {\"hooks\": [{\"command\": \"mine\"}]}, // ours\n    ],\n  },\n}\n",
	} {
		t.Run(name, func(t *testing.T) {
			p := testenv.NewProject(t, map[string]string{claudeFile: text})
			in, _ := installerOf(p)
			p.Must(in.install(t.Context(), "claude"))
			installed := p.Read(claudeFile)
			if got, want := commands(t, installed, "Stop"), strings.TrimSpace(commands(t, text, "Stop")+"\n"+stopCommand); got != want {
				t.Errorf("Stop runs %q, want %q", got, want)
			}
			if json.Valid([]byte(text)) && !json.Valid([]byte(installed)) {
				t.Errorf("no longer plain JSON:\n%s", installed)
			}
			if strings.Contains(text, "\r\n") && strings.Count(installed, "\n") != strings.Count(installed, "\r\n\t")+2 {
				t.Errorf("other line ends or indents: %q", installed)
			}
			p.Must(in.uninstallAgent(claude()))
			if got := p.Read(claudeFile); got != text {
				t.Errorf("got %q, want %q", got, text)
			}
		})
	}
}

// settingsText generates a settings file with comments in every place that allows one.
func settingsText(t *rapid.T) (text string, comments int) {
	gap := func() string {
		gap := rapid.SampledFrom([]string{"", " ", "\n  ", " /* note */ ", " // note\n"}).Draw(t, "gap")
		comments += strings.Count(gap, "note")
		return gap
	}
	list := func(brackets string, items ...func() string) string {
		var parts []string
		for _, item := range items {
			if rapid.Bool().Draw(t, "present") {
				parts = append(parts, gap()+item()+gap())
			}
		}
		if len(parts) > 0 && rapid.Bool().Draw(t, "final comma") {
			parts = append(parts, "")
		}
		return brackets[:1] + strings.Join(parts, ",") + gap() + brackets[1:]
	}
	fixed := func(text string) func() string { return func() string { return text } }
	mine := fixed(`{"command":"mine"}`)
	group := func() string {
		return `{"hooks":` + list("[]", mine, fixed(`{"command":"`+stopCommand+`"}`), mine) + "}"
	}
	stop := func() string { return `"Stop":` + gap() + list("[]", group, group) }
	hooks := func() string { return `"hooks"` + gap() + ":" + list("{}", stop, fixed(`"Other":[]`)) }
	text = list("{}", fixed(`"a":1`), hooks, fixed(`"z":2`))
	return text, comments
}

func TestNoEditLosesACommentOrAHook(t *testing.T) {
	testenv.FixSeed(t)
	in, _ := installerOf(testenv.NewProject(t, nil))
	rapid.Check(t, func(t *rapid.T) {
		text, comments := settingsText(t)
		installed, err := in.withEntries(claude(), userFile{text: text})
		if err != nil || !strings.Contains(commands(t, installed, "Stop"), stopCommand) {
			t.Fatalf("%v in:\n%s", err, installed)
		}
		if again, _ := in.withEntries(claude(), userFile{text: installed}); again != installed {
			t.Fatalf("a second time gives:\n%s", again)
		}
		removed, _, err := in.withoutEntries(claude(), userFile{text: installed})
		if err != nil || strings.Contains(removed, "verify") {
			t.Fatalf("%v in:\n%s", err, removed)
		}
		for _, edited := range []string{installed, removed} {
			if strings.Count(edited, "note") != comments || strings.Count(commands(t, edited, "Stop"), "mine") != strings.Count(text, "mine") {
				t.Fatalf("something is lost from:\n%s\nin:\n%s", text, edited)
			}
		}
	})
}

func TestSettingsOfAnotherShapeAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"[]":                       "want a JSON object",
		`{"hooks": []}`:            "hooks: want a value like {}",
		`{"hooks": {"Stop": {}}}`:  "Stop: want a value like []",
		"{\n\"a\": 1\n<<<<<<< x\n": "line 3",
		"\xff\xfe{\x00}\x00":       "not in UTF-8",
	} {
		p := testenv.NewProject(t, map[string]string{claudeFile: text})
		in, _ := installerOf(p)
		err := in.install(t.Context(), "claude")
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "settings.json") || p.Read(claudeFile) != text {
			t.Errorf("%q: got %v, want %q and no change", text, err, want)
		}
	}
}

func TestEntriesThatTheUserEditedStay(t *testing.T) {
	const wrapped, chained = "mise exec -- verify hook prompt --agent claude --wait 5s", "make db && " + stopCommand
	p := testenv.NewProject(t, map[string]string{claudeFile: fmt.Sprintf(
		`{"disableAllHooks":true,"hooks":{"UserPromptSubmit":[{"hooks":[{"command":%q}]}],"Stop":[{"hooks":[{"command":%q}]}]}}`, wrapped, chained)})
	in, output := installerOf(p)
	p.Must(in.install(t.Context(), "claude"))
	if text := p.Read(claudeFile); commands(t, text, "UserPromptSubmit") != wrapped || commands(t, text, "Stop") != chained {
		t.Errorf("installed:\n%s", text)
	}
	p.Must(in.uninstallAgent(claude()))
	if text := p.Read(claudeFile); commands(t, text, "UserPromptSubmit") != "" || commands(t, text, "Stop") != chained {
		t.Errorf("uninstalled:\n%s", text)
	}
	if !strings.Contains(output.String(), "disableAllHooks is set") || !strings.Contains(output.String(), "kept a hook") {
		t.Errorf("said:\n%s", output)
	}
}

func TestHooksUseTheNameOnceVerifyIsOnPath(t *testing.T) {
	p := testenv.NewProject(t, nil)
	in, output := installerOf(p)
	in.onPath = false
	p.Must(in.install(t.Context(), "claude"))
	if got := commands(t, p.Read(claudeFile), "Stop"); !strings.HasPrefix(got, "'/opt/my tools/verify' hook stop") || !strings.Contains(output.String(), "not on your PATH") {
		t.Errorf("Stop runs %q, and install said:\n%s", got, output)
	}
	in.onPath = true
	p.Must(in.install(t.Context(), "claude"))
	if got := commands(t, p.Read(claudeFile), "Stop"); got != stopCommand {
		t.Errorf("Stop runs %q", got)
	}
}

func TestALinkAndItsTargetsModeAreKept(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"shared.json": "", ".claude/other": ""})
	p.Must(os.Chmod(p.Path("shared.json"), 0o600))
	p.Must(os.Symlink("../shared.json", p.Path(claudeFile)))
	in, _ := installerOf(p)
	p.Must(in.install(t.Context(), "claude"))
	info, err := os.Stat(p.Path("shared.json"))
	p.Must(err)
	if got := commands(t, p.Read("shared.json"), "Stop"); got != stopCommand || info.Mode() != 0o600 {
		t.Errorf("the target runs %q and has mode %v", got, info.Mode())
	}
	p.Must(in.uninstallAgent(claude()))
	if got := p.Read("shared.json"); got != "{}\n" || !isLink(p.Path(claudeFile)) {
		t.Errorf("the link is gone, or its target holds %q", got)
	}
}

func claude() agents.Agent {
	agent, _ := agents.Find("claude")
	return agent
}
