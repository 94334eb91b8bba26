package install

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

// releasedHook is the file that commit 73c1e84 installed for a project in the
// directory name. quoted is the format in which that release quoted the name.
func releasedHook(file, name, quoted string, onPath bool) string {
	quote := func(word string) string { return fmt.Sprintf(quoted, strings.ReplaceAll(word, "'", `'\''`)) }
	program, env := quote("/old/"+name+"/verify"), ""
	if onPath {
		program, env = "verify", `PATH="$PATH":`+quote("/old/"+name)+" "
	}
	call := program + " -C " + quote(name) + " hook pre-commit"
	switch file {
	case huskyHook:
		return call + "\n"
	case gitHook:
		return newShebang + blockStart + blockHead + "\t[ ! -f " + quote(name+"/checks.toml") + " ] || " + env + call + " || exit\n" + blockTail + blockEnd
	}
	entry := func(event string) string {
		return fmt.Sprintf(`[{"hooks":[{"type":"command","command":%q,"timeout":60}]}]`, program+" hook "+event+" --agent claude || true")
	}
	return fmt.Sprintf(`{"hooks":{"SessionStart":%s,"UserPromptSubmit":%s,"Stop":%s}}`, entry("start"), entry("prompt"), entry("stop"))
}

func TestReleasedHooksAreRecognisedInAnyQuoting(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for name, quoted := range map[string]string{"my app": "'%s'", "bob's": "'%s'", "café": "'%s'", "a,b%": "'%s'", "done": "%s"} {
		for file, target := range map[string]string{name + "/" + claudeFile: "claude", gitHook: "git", huskyHook: "git"} {
			for _, onPath := range []bool{false, true} {
				t.Run(fmt.Sprint(name, " ", file, " ", onPath), func(t *testing.T) {
					released := releasedHook(file, name, quoted, onPath)
					p := testenv.NewProject(t, map[string]string{name + "/checks.toml": "", file: released})
					p.Git("init", "-q")
					in, output := installerOf(p)
					in.top, in.root, in.prefix, in.onPath = p.Root, p.Path(name), name, onPath

					// The second install reads the quoting of the first.
					for _, dir := range []string{"/new/", "/newer/"} {
						in.executable = dir + name + "/verify"
						p.Must(in.install(t.Context(), target))
						got := p.Read(file)
						hooks := strings.Count(released, " hook ")
						if target == "claude" {
							hooks += 3 // before a shell command, after a tool, and after one that failed
						}
						if strings.Count(got, " hook ") != hooks || strings.Contains(output.String(), "kept") {
							t.Fatalf("install said:\n%s\nand wrote:\n%s", output, got)
						}
						if file != huskyHook && (strings.Contains(got, "/old/") || strings.Count(got, dir) != hooks*min(1, strings.Count(released, "/old/"))) {
							t.Fatalf("the program's path is not %s:\n%s", dir, got)
						}
					}
					for _, text := range []string{p.Read(file), released} {
						p.Write(file, text)
						errs := forEachTarget(t.Context(), []string{target}, in.uninstallGit, in.uninstallAgent)
						if _, err := os.Stat(p.Path(file)); errs != nil || err == nil {
							t.Fatalf("%v; uninstall left:\n%s", errs, p.Read(file))
						}
					}
				})
			}
		}
	}
}

func TestAManagersEntryIsRecognisedInAnyQuoting(t *testing.T) {
	for prefix, line := range map[string]string{
		"a,b":   `run: "verify -C 'a,b' hook pre-commit"`,
		"bob's": `run: "verify -C 'bob'\\''s' hook pre-commit"`,
		"al's":  `run: "verify -C \"al's\" hook pre-commit"`,
	} {
		if in := (installer{prefix: prefix, configName: "checks.toml", onPath: true}); !in.callsVerify(line) {
			t.Errorf("not recognised: %s", line)
		}
	}
}

func TestTheReleasedPluginIsReplacedUnlessItWasEdited(t *testing.T) {
	data, err := os.ReadFile("testdata/released-plugin.txt")
	if err != nil {
		t.Fatal(err)
	}
	released := string(data)
	for text, replaced := range map[string]bool{
		released: true,
		strings.ReplaceAll(released, "\n", "\r\n"):                           true,
		strings.Replace(released, `["verify"]`, `["/old/[a]; b/verify"]`, 1): true,
		strings.Replace(released, "60000", "5000", 1):                        false,
	} {
		p := testenv.NewProject(t, map[string]string{pluginFile: text})
		in, output := installerOf(p)
		p.Must(in.install(t.Context(), "opencode"))
		if strings.Contains(p.Read(pluginFile), "tool.execute.after") != replaced || strings.Contains(output.String(), "kept") == replaced {
			t.Errorf("install said:\n%s\nand wrote:\n%s", output, p.Read(pluginFile))
		}
		p.Write(pluginFile, text)
		if errs := forEachTarget(t.Context(), []string{"opencode"}, nil, in.uninstallAgent); (errs == nil) != replaced {
			t.Errorf("uninstall: %v", errs)
		}
	}
}

// Codex keeps its approval of a hook by the entry's place, and the text of the command that it runs.
func TestAnUpgradeLeavesCodexsEntriesAsTheyWere(t *testing.T) {
	const file = ".codex/hooks.json"
	released := strings.ReplaceAll(releasedHook(claudeFile, "app", "%s", true), "claude", "codex")
	p := testenv.NewProject(t, map[string]string{file: released})
	in, _ := installerOf(p)
	p.Must(in.install(t.Context(), "codex"))
	got := p.Read(file)
	forUnix := regexp.MustCompile(`,"commandWindows": ".*? --agent codex"`).ReplaceAllString(got, "")
	if !strings.HasPrefix(forUnix, strings.TrimSuffix(released, "}}")) || commands(t, got, "PostToolUse") != "verify hook edit --agent codex || true" {
		t.Errorf("install wrote:\n%s", got)
	}
}
