package install

import (
	"os"
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

const (
	gitHook    = ".git/hooks/pre-commit"
	huskyHook  = ".husky/pre-commit"
	pluginFile = ".opencode/plugins/verify.js"
)

// installInNewRepo installs a target's hooks in a new repository.
func installInNewRepo(t *testing.T, target string, files map[string]string) (testenv.Project, *installer) {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	p := testenv.NewProject(t, files)
	p.Git("init", "-q")
	in, _ := installerOf(p)
	in.top = p.Root
	p.Must(in.install(t.Context(), target))
	return p, in
}

func TestASecondInstallKeepsEveryEdit(t *testing.T) {
	for _, c := range []struct{ target, file, old, new string }{
		{"claude", claudeFile, "verify hook stop", "verify -C web hook stop"},
		{"claude", claudeFile, "verify hook", "verify -C web hook"},
		{"claude", claudeFile, "verify hook", "verify --config ci.toml hook"},
		{"claude", claudeFile, "verify hook stop", "/opt/pinned/verify hook stop"},
		{"claude", claudeFile, "verify hook", "ROOT/wrapper hook"},
		{"claude", claudeFile, "verify hook", `\"$HOME/bin/verify\" hook`},
		{"claude", claudeFile, "stop --agent claude", "stop --wait 9s --agent=claude"},
		{"claude", claudeFile, "; exit 0", ""},
		{"copilot", ".github/hooks/verify.json", "verify.exe hook", "verify.exe -C web hook"},
		{"copilot", ".github/hooks/verify.json", "verify hook", "verify -C web hook"},
		{"opencode", pluginFile, "60000", "5000"},
		{"opencode", pluginFile, `["verify"]`, `["verify", "-C", "web"]`},
		{"opencode", pluginFile, "// Written by `verify install opencode`", "// Ours"},
		{"git", gitHook, "pre-commit || exit", "pre-commit --force || exit"},
		{"git", gitHook, "pre-commit || exit", "pre-commit || true"},
		{"git", gitHook, " verify hook", " verify --config ci.toml hook"},
		{"git", gitHook, "\t[ ! -f checks.toml ] || ", "\t[ -n \"$SKIP\" ] || "},
		{"git", gitHook, " verify hook", " /opt/pinned/verify hook"},
		{"git", gitHook, "\t[ ! -f", "\t# [ ! -f"},
		{"git", gitHook, "\texit 0", "\tmake docs\n\texit 0"},
		{"git", huskyHook, "verify hook pre-commit", `"$HOME/bin/verify" --force hook pre-commit`},
	} {
		files := map[string]string{"wrapper": "#!/bin/sh\n"}
		if c.file == huskyHook {
			files[huskyHook] = "npm test\n"
		}
		p, in := installInNewRepo(t, c.target, files)
		edited := strings.ReplaceAll(p.Read(c.file), c.old, strings.Replace(c.new, "ROOT", p.Root, 1))
		if edited == p.Read(c.file) {
			t.Fatalf("no %q in:\n%s", c.old, edited)
		}
		p.Write(c.file, edited)
		if p.Must(in.install(t.Context(), c.target)); p.Read(c.file) != edited {
			t.Errorf("with %q, %s became:\n%s", c.new, c.file, p.Read(c.file))
		}
	}
}

func TestUneditedEntriesAreUpdatedWhenVerifyMoves(t *testing.T) {
	for target, file := range map[string]string{"claude": claudeFile, "codex": ".codex/hooks.json", "opencode": pluginFile, "git": gitHook} {
		p, in := installInNewRepo(t, target, nil)
		want := p.Read(file)
		in.onPath = false
		if p.Must(in.install(t.Context(), target)); !strings.Contains(p.Read(file), "/opt/my tools/verify") {
			t.Errorf("%s does not name the program:\n%s", file, p.Read(file))
		}
		// The first release's plugin had another first line.
		p.Write(file, strings.Replace(p.Read(file), "keeps this file once you edit it", "replaces this file", 1))
		in.onPath = true
		if p.Must(in.install(t.Context(), target)); p.Read(file) != want {
			t.Errorf("%s became:\n%s", file, p.Read(file))
		}
	}
}

func TestUninstallKeepsWhatTheUserAdded(t *testing.T) {
	for _, c := range []struct{ target, file, old, new, kept string }{
		{"claude", claudeFile, stopCommand, "sh -c 'make db && " + stopCommand + "'", "make db"},
		{"claude", claudeFile, stopCommand, "other hook stop --agent claude", "other hook"},
		{"codex", ".codex/hooks.json", `stop --agent codex"`, `stop --agent codex; make db"`, "make db"},
		{"opencode", pluginFile, "60000", "5000", "5000"},
		{"git", gitHook, "\texit 0", "\tmake docs\n\texit 0", "make docs"},
		{"git", gitHook, "pre-commit || exit", "pre-commit && make docs || exit", "make docs"},
	} {
		p, in := installInNewRepo(t, c.target, nil)
		p.Write(c.file, strings.Replace(p.Read(c.file), c.old, c.new, 1))
		forEachTarget(t.Context(), []string{c.target}, in.uninstallGit, in.uninstallAgent)
		if !strings.Contains(p.Read(c.file), c.kept) {
			t.Errorf("%q is gone from:\n%s", c.kept, p.Read(c.file))
		}
	}
}

// Writing in place preserves the owner, group, mode and ACLs.
func TestAFileIsEditedInPlace(t *testing.T) {
	const text = "{}\n"
	p := testenv.NewProject(t, map[string]string{claudeFile: text})
	p.Must(os.Link(p.Path(claudeFile), p.Path("other-name")))
	in, _ := installerOf(p)
	p.Must(in.install(t.Context(), "claude"))
	if got := commands(t, p.Read("other-name"), "Stop"); got != stopCommand {
		t.Errorf("under its other name the file runs %q", got)
	}
	p.Must(in.uninstallAgent(claude()))
	if !sameFile(p.Path(claudeFile), p.Path("other-name")) || p.Read(claudeFile) != text {
		t.Errorf("the file was replaced, or holds %q", p.Read(claudeFile))
	}
}
