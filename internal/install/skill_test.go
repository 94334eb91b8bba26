package install

import (
	"os"
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/tokens"
)

const (
	claudeSkill = ".claude/skills/verify/SKILL.md"
	sharedSkill = ".agents/skills/verify/SKILL.md"
)

func uninstall(t *testing.T, in *installer, targets ...string) {
	t.Helper()
	if errs := forEachTarget(t.Context(), targets, in.uninstallGit, in.uninstallAgent); errs != nil {
		t.Fatal(errs)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestTheSkillIsShortAndTeachesTheCommands(t *testing.T) {
	skill := skillFor(invocation{"/home/a developer/go/pkg/tools/linux_amd64/verify-1.12.0/bin/verify", "--config", "checks.staging.toml"})
	if n := tokens.Count(skill); n >= 400 {
		t.Errorf("the skill has %d tokens", n)
	}
	for _, text := range []string{"`verify --quick`", "`verify tests PATH`", "`verify tests NAME -- ARG`", "`verify show TEXT`", "`verify routes /PATH`", "`verify page /PATH`", "`--step ", "`fixed`"} {
		if !strings.Contains(skill, text) {
			t.Errorf("the skill lacks %s", text)
		}
	}
}

func TestTheSkillFollowsTheInvocation(t *testing.T) {
	p, in := installInNewRepo(t, "claude", nil)
	plain := p.Read(claudeSkill)
	in.onPath = false
	if p.Must(in.install(t.Context(), "claude")); !strings.Contains(p.Read(claudeSkill), "\n'/opt/my tools/verify'\n") {
		t.Errorf("off PATH:\n%s", p.Read(claudeSkill))
	}
	in.onPath = true
	if p.Must(in.install(t.Context(), "claude")); p.Read(claudeSkill) != plain {
		t.Errorf("back on PATH:\n%s", p.Read(claudeSkill))
	}
	in.configName = "ci.toml"
	if p.Must(in.install(t.Context(), "claude")); !strings.Contains(p.Read(claudeSkill), "\nverify --config ci.toml\n") {
		t.Errorf("with --config:\n%s", p.Read(claudeSkill))
	}
	if uninstall(t, in, "claude"); exists(p.Path(".claude")) {
		t.Error("uninstall left .claude")
	}
}

func TestAUsersSkillIsKept(t *testing.T) {
	for _, text := range []string{
		"---\nname: verify\n---\nRun make check.\n",
		skillText + "\nAlso run make docs.\n",
		strings.Replace(skillText, "in seconds", "soon", 1),
		skillText + beforeInvocation + "mise exec -- verify" + afterInvocation,
	} {
		p, in := installInNewRepo(t, "codex", map[string]string{sharedSkill: text})
		if uninstall(t, in, "codex"); p.Read(sharedSkill) != text {
			t.Errorf("%q became %q", text, p.Read(sharedSkill))
		}
	}
}

func TestASharedSkillGoesWithItsLastAgent(t *testing.T) {
	others := []string{"codex", "gemini", "copilot", "opencode", "cursor"}
	for i, last := range others {
		first := others[(i+1)%len(others)]
		p := testenv.NewProject(t, map[string]string{".agents/skills/other/SKILL.md": "x"})
		in, _ := installerOf(p)
		p.Must(in.install(t.Context(), "claude", first, last))
		if uninstall(t, in, first); !exists(p.Path(sharedSkill)) {
			t.Errorf("%s lost its skill with %s", last, first)
		}
		if uninstall(t, in, last); exists(p.Path(".agents/skills/verify")) || !exists(p.Path(claudeSkill)) || !exists(p.Path(".agents/skills/other")) {
			t.Errorf("uninstalling %s removed the wrong skills", last)
		}
	}
}

func TestSkillsSharedThroughALink(t *testing.T) {
	p, in := installInNewRepo(t, "codex", map[string]string{".claude/keep": ""})
	p.Must(os.Symlink("../.agents/skills", p.Path(".claude/skills")))
	p.Must(in.install(t.Context(), "claude"))
	if uninstall(t, in, "codex"); !exists(p.Path(claudeSkill)) {
		t.Error("claude lost its skill")
	}
	if uninstall(t, in, "claude"); exists(p.Path(sharedSkill)) || !isLink(p.Path(".claude/skills")) {
		t.Error("the skill is left, or the link is gone")
	}
}

func TestHooksAreInstalledWhereTheSkillCannotBe(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{".agents": "a file"})
	in, output := installerOf(p)
	p.Must(in.install(t.Context(), "codex"))
	if !exists(p.Path(".codex/hooks.json")) || !strings.Contains(output.String(), "note: the skill is missing: ") {
		t.Errorf("install said:\n%s", output)
	}
	uninstall(t, in, "codex")
}
