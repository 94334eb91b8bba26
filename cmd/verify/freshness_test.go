//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
)

// The check always fails and prints all that it read, so a result shows which inputs it ran on.
const witness = `[[tests]]
run = "sh witness.sh"`

const witnessScript = `for f in f?; do [ -x $f ] && x=x || x=; saw="$saw$f=$(cat $f)$x,"; done
echo "Error: saw $saw$(cat node_modules/*/version ../*/sibling linked/*) $MODE $(tool)."; sleep 0.02; exit 1`

// workspace holds a project in app/, and the things outside it that its check reads.
type workspace struct {
	testenv.Project
	inGit bool
	mode  string
	// running are the runs that no step has waited for.
	running []*exec.Cmd
	edits   int
}

func newWorkspace(t *testing.T) *workspace {
	w := &workspace{Project: testenv.NewProject(t, map[string]string{
		"repo/app/checks.toml": witness, "repo/app/witness.sh": witnessScript, "repo/app/f0": "000", "repo/.gitignore": "node_modules\n.*-summary\n.verify",
		"repo/app/package.json": `{"dependencies": {"lib": "file:../lib"}}`, "repo/lib/package.json": "{}", "repo/lib/sibling": "s",
		"repo/app/node_modules/dep/version": "p", "common/value": "l",
	})}
	w.Must(os.Symlink(w.Path("common"), w.Path("repo/app/linked")))
	w.installTool("t")
	return w
}

func TestAFreshResultEqualsThatOfANewRun(t *testing.T) {
	testenv.FixSeed(t)
	t.Cleanup(limitRapid(t, "6"))
	confirmed := 0
	rapid.Check(t, func(rt *rapid.T) {
		w := newWorkspace(t)
		if w.inGit = rapid.IntRange(0, 3).Draw(rt, "git") < 3; w.inGit {
			w.Git("init", "-q", "repo")
			w.commit()
		}
		defer w.wait(rt)
		rt.Repeat(map[string]func(*rapid.T){
			"edit": w.edit, "chmod": w.chmod, "rename": w.rename, "outside": w.changeOutside, "git": w.checkOutAndBack, "start": w.start, "kill": w.kill,
			"run": func(rt *rapid.T) { w.start(rt); w.wait(rt) },
			"":    func(rt *rapid.T) { confirmed += w.check(rt) },
		})
	})
	if confirmed == 0 {
		t.Error("no result was ever fresh")
	}
}

func (w *workspace) pick(rt *rapid.T) string {
	files, _ := filepath.Glob(w.Path("repo/app/f?"))
	return files[rapid.IntRange(0, 25).Draw(rt, "file")%len(files)]
}

func (w *workspace) newText() string {
	w.edits++
	return fmt.Sprintf("%03d", w.edits)
}

// edit keeps the size and the time.
func (w *workspace) edit(rt *rapid.T) {
	file := w.pick(rt)
	w.Must(os.WriteFile(file, []byte(w.newText()), 0o644))
	w.Must(os.Chtimes(file, time.Unix(1, 0), time.Unix(1, 0)))
}

func (w *workspace) chmod(rt *rapid.T) {
	w.Must(os.Chmod(w.pick(rt), 0o755))
}

func (w *workspace) rename(rt *rapid.T) {
	w.edits++
	from, to := w.pick(rt), w.Path(fmt.Sprintf("repo/app/f%c", 'a'+w.edits%26))
	if rapid.Bool().Draw(rt, "keep a copy") && from != to {
		w.Must(exec.Command("cp", "-p", from, to).Run())
	} else {
		w.Must(os.Rename(from, to))
	}
}

// changeOutside changes something that the check depends on, other than the project's files.
func (w *workspace) changeOutside(rt *rapid.T) {
	text := w.newText()
	switch rapid.SampledFrom([]string{"package", "variable", "program", "sibling", "link"}).Draw(rt, "what") {
	case "package":
		w.Write("repo/app/node_modules/dep/version", text)
		w.Write("repo/app/node_modules/.package-lock.json", text)
	case "variable":
		w.mode = text
	case "program":
		w.installTool(text)
	case "sibling":
		w.Write("repo/lib/sibling", text)
	case "link":
		w.Write("common/value", text)
	}
}

func (w *workspace) installTool(version string) {
	w.Write("bin/new", "#!/bin/sh\necho "+version)
	w.Must(os.Chmod(w.Path("bin/new"), 0o755))
	w.Must(os.Rename(w.Path("bin/new"), w.Path("bin/tool")))
}

func (w *workspace) commit() {
	w.Git("-C", "repo", "add", "-A")
	w.Git("-C", "repo", "commit", "-q", "--allow-empty", "-m", "Save")
}

// checkOutAndBack puts earlier files in place for a moment, perhaps while a run reads them.
func (w *workspace) checkOutAndBack(rt *rapid.T) {
	if !w.inGit {
		rt.Skip()
	}
	w.edit(rt)
	away, back := []string{"stash", "-q", "-u"}, []string{"stash", "pop", "-q"}
	if rapid.Bool().Draw(rt, "checkout") {
		w.commit()
		away, back = []string{"checkout", "-q", "HEAD~"}, []string{"checkout", "-q", "-"}
	}
	w.start(rt)
	for _, args := range [][]string{away, back} {
		time.Sleep(time.Duration(rapid.IntRange(0, 40).Draw(rt, "ms")) * time.Millisecond)
		w.Git(append([]string{"-C", "repo"}, args...)...)
	}
}

func (w *workspace) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = w.Path("repo/app")
	cmd.Env = append(cmd.Environ(), "MODE="+w.mode, "PATH="+w.Path("bin")+":"+os.Getenv("PATH"))
	return cmd
}

func (w *workspace) start(*rapid.T) {
	cmd := w.command("verify")
	w.Must(cmd.Start())
	w.running = append(w.running, cmd)
}

func (w *workspace) kill(rt *rapid.T) {
	w.start(rt)
	time.Sleep(time.Duration(rapid.IntRange(0, 60).Draw(rt, "ms")) * time.Millisecond)
	_ = w.running[len(w.running)-1].Process.Kill() // it may have ended
}

func (w *workspace) wait(*rapid.T) {
	for _, cmd := range w.running {
		_ = cmd.Wait() // it fails or was killed
	}
	w.running = nil
}

// check counts the fresh results that it could confirm.
func (w *workspace) check(rt *rapid.T) int {
	out, _ := w.command("verify", "status", "--format", "json").Output()
	var report struct{ Checks []struct{ Fresh bool } }
	if err := json.Unmarshal(out, &report); err != nil {
		rt.Fatalf("%v in %q", err, out)
	}
	if !report.Checks[0].Fresh {
		return 0
	}
	now, _ := w.command("sh", "witness.sh").Output()
	if _, want, _ := strings.Cut(strings.TrimSpace(string(now)), "Error: "); want == "" || !strings.Contains(string(out), want) {
		rt.Fatalf("a new run says %s, and this is called fresh:\n%s", now, out)
	}
	return 1
}

// limitRapid lowers the number of cases for a property that starts processes.
func limitRapid(t *testing.T, cases string) (restore func()) {
	checks := flag.Lookup("rapid.checks")
	before := checks.Value.String()
	if before == checks.DefValue {
		if err := checks.Value.Set(cases); err != nil {
			t.Fatal(err)
		}
	}
	return func() { _ = checks.Value.Set(before) }
}
