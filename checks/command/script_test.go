package command_test

import (
	"os"
	"testing"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/testenv"
)

func TestAFailureHiddenByExitZeroFails(t *testing.T) {
	failing := func(settings command.Settings, want ...string) scenario {
		return scenario{settings: settings, files: map[string]string{"bad": "echo the total is off; exit 3"}, status: checks.Fail, want: want, wantAbsent: []string{"WARN"}}
	}
	const named = "exit 3 from `sh bad`"
	checkAll(t, map[string]scenario{
		"before a pipe":          failing(run("sh bad | tee log"), named, "the total is off"),
		"before a passing suite": failing(run("sh bad; echo 1..1; echo ok 1"), named, "1 passed, 1 failed"),
		"in sh -c":               failing(run(`env A=1 sh -c "sh bad $A; true"`), named),
		"in an argument list":    failing(command.Settings{Args: []string{"sh", "-c", "sh bad | cat"}}, named),
		"sh -c as a condition":   {settings: run("if sh -c 'false; true'; then true; else false; fi"), status: checks.Pass},
		"a missing program":      {settings: run("no-such-runner | cat"), status: checks.Error, want: []string{"no-such-runner was not found"}},
		"beside mere warnings": {
			lint: true, settings: run("false; echo 'a.c:1:1: warning: unused'"), status: checks.Fail, want: []string{"exit 1 from `false`"},
		},
		"a secret in the command": {
			settings: run("false s3cr3t-0123456789; true"), target: checks.Target{Secrets: []string{"s3cr3t-0123456789"}},
			status: checks.Fail, wantAbsent: []string{"s3c"},
		},
	})
}

func TestCleanUpRunsAfterAFailureAndNoFileIsLeft(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Run("check", func(t *testing.T) {
		if log := (scenario{settings: run("false; echo cleaned"), status: checks.Fail}).check(t); log != "cleaned\n" {
			t.Errorf("the log is %q", log)
		}
	})
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestAPackagesScriptCannotHideAFailure(t *testing.T) {
	testenv.Need(t, "npm")
	testenv.Need(t, "bash")
	const manifest = `{"scripts": {"test": "false; true", "fine": "rm missing; grep x /dev/null | wc -l", "bash": "[[ a ]]"}}`
	npm := func(script, npmrc string, status checks.Status, want ...string) scenario {
		settings := command.Settings{Run: script, Env: map[string]string{"npm_config_update_notifier": "false"}}
		return scenario{settings: settings, files: map[string]string{"package.json": manifest, ".npmrc": npmrc}, status: status, want: want}
	}
	checkAll(t, map[string]scenario{
		"hidden":           npm("npm test", "", checks.Fail, "exit 1 from `false`"),
		"behind a script":  npm("echo 'npm test' >ci.sh && sh ci.sh", "", checks.Fail, "exit 1 from `false`"),
		"healthy":          npm("npm run fine", "", checks.Pass),
		"the user's shell": npm("npm run bash", "script-shell=bash", checks.Pass),
	})
}

func TestARunnerThatReportsAndHangsIsStopped(t *testing.T) {
	command.StopWhenIdleFor(t, time.Millisecond)
	files := map[string]string{"report": "  1 passing (9ms)\n  1 failing\n\n  1) adds the tax:\n     Error: the total is 100\n      at test/basket.js:2:9\n\n\n\n"}
	checkAll(t, map[string]scenario{
		"it hangs": {
			settings: run("cat report && sleep 600"), files: files,
			status: checks.Fail, want: []string{"did not exit after reporting its failures", "the total is 100"},
		},
		"it logs on": {
			settings: run("cat report && sh retry"), status: checks.Fail, want: []string{"did not exit after reporting its failures"},
			files: map[string]string{"report": files["report"], "retry": `while echo "redis: attempt $((i += 1))"; do sleep 0.1; done`},
		},
		"a later stage waits": {
			settings: run("false; cat report; sleep 1; echo 1..1; echo ok 1"), files: files,
			status: checks.Fail, want: []string{"2 passed, 1 failed"}, wantAbsent: []string{"did not exit"},
		},
	})
}

func TestALinkInFilesIsReplacedByItsTarget(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"a.md": "", "docs/b.md": ""})
	links := map[string]string{"same.md": "a.md", "other.md": "docs/b.md", "folder.md": "docs", "dangling.md": "missing"}
	for name, target := range links {
		p.Must(os.Symlink(target, p.Path(name)))
	}
	target := checks.Target{Root: p.Root, Files: []string{"a.md", "dangling.md", "folder.md", "other.md", "same.md"}}
	command.Run(t.Context(), checks.Lint, run("echo {files} >got"), target)
	if got := p.Read("got"); got != "a.md docs/b.md\n" {
		t.Errorf("got %q", got)
	}
}
