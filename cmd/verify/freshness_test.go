//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
)

// The check fails with a list of the files that it saw, so a result tells what it describes.
const witness = `[[tests]]
run = '''
for f in f?; do [ -x $f ] && x=x || x=; saw="$saw$f=$(cat $f)$x,"; done
echo "Error: saw $saw."; sleep 0.02; exit 1'''`

// world is a project, and what its files should hold.
type world struct {
	testenv.Project
	files map[string]string
	// running are the runs that no step has waited for.
	running []*exec.Cmd
	edits   int
}

func TestAResultCalledFreshDescribesTheFiles(t *testing.T) {
	testenv.Seeded(t)
	t.Cleanup(limitRapid(t, "10"))
	confirmed := 0
	rapid.Check(t, func(rt *rapid.T) {
		w := &world{Project: testenv.NewProject(t, map[string]string{"checks.toml": witness, "f0": "000"}), files: map[string]string{"f0": "000"}}
		if rapid.Bool().Draw(rt, "git") {
			w.Commit()
		}
		defer w.wait(rt)
		rt.Repeat(map[string]func(*rapid.T){
			"edit": w.edit, "chmod": w.chmod, "rename": w.rename, "start": w.start, "kill": w.kill,
			"run": func(rt *rapid.T) { w.start(rt); w.wait(rt) },
			"":    func(rt *rapid.T) { confirmed += w.check(rt) },
		})
	})
	if confirmed == 0 {
		t.Error("no result was ever fresh")
	}
}

func (w *world) pick(rt *rapid.T) string {
	return rapid.SampledFrom(slices.Sorted(maps.Keys(w.files))).Draw(rt, "file")
}

// edit keeps the size and the time. No content comes twice, because a change
// that is undone within one run is a limit of fingerprints.
func (w *world) edit(rt *rapid.T) {
	name := w.pick(rt)
	w.edits++
	text := fmt.Sprintf("%03d", w.edits)
	w.Write(name, text)
	w.Must(os.Chtimes(w.Path(name), time.Unix(1, 0), time.Unix(1, 0)))
	w.files[name] = text + w.files[name][len(text):]
}

func (w *world) chmod(rt *rapid.T) {
	name := w.pick(rt)
	w.Must(os.Chmod(w.Path(name), 0o755))
	w.files[name] = strings.TrimSuffix(w.files[name], "x") + "x"
}

func (w *world) rename(rt *rapid.T) {
	from := w.pick(rt)
	w.edits++
	to := fmt.Sprintf("f%c", 'a'+w.edits%26)
	if _, taken := w.files[to]; taken {
		return
	}
	w.files[to] = w.files[from]
	if rapid.Bool().Draw(rt, "keep a copy") {
		w.Must(exec.Command("cp", "-p", w.Path(from), w.Path(to)).Run())
		return
	}
	w.Must(os.Rename(w.Path(from), w.Path(to)))
	delete(w.files, from)
}

func (w *world) start(*rapid.T) {
	cmd := exec.Command("verify", "-C", w.Root)
	w.Must(cmd.Start())
	w.running = append(w.running, cmd)
}

func (w *world) kill(rt *rapid.T) {
	w.start(rt)
	time.Sleep(time.Duration(rapid.IntRange(0, 60).Draw(rt, "ms")) * time.Millisecond)
	_ = w.running[len(w.running)-1].Process.Kill() // it may have ended
}

func (w *world) wait(*rapid.T) {
	for _, cmd := range w.running {
		_ = cmd.Wait() // it fails or was killed
	}
	w.running = nil
}

// check counts the fresh results that it could confirm.
func (w *world) check(rt *rapid.T) int {
	out, _ := exec.Command("verify", "-C", w.Root, "status", "--format", "json").Output()
	var report struct{ Checks []struct{ Fresh bool } }
	if err := json.Unmarshal(out, &report); err != nil {
		rt.Fatalf("%v in %q", err, out)
	}
	if !report.Checks[0].Fresh {
		return 0
	}
	var want strings.Builder
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		fmt.Fprintf(&want, "%s=%s,", name, w.files[name])
	}
	if !strings.Contains(string(out), "saw "+want.String()+".") {
		rt.Fatalf("the files are %s, and this is called fresh:\n%s", &want, out)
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
