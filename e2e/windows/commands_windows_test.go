//go:build e2e

package windows

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/atomicfile"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/toolchain"
)

// expect runs verify, and checks its exit code and that it prints each text.
func expect(t *testing.T, p testenv.Project, args string, wantCode int, texts ...string) string {
	t.Helper()
	out, code := run(p, exec.Command("verify", strings.Fields(args)...), `{"session_id": "a"}`)
	for _, text := range append(texts, "") {
		if code != wantCode || !strings.Contains(out, text) {
			t.Fatalf("verify %s: want exit %d and %q, got %d and:\n%s", args, wantCode, text, code, out)
		}
	}
	return out
}

func TestAPassIsReusedUntilAFileChanges(t *testing.T) {
	bin := useTools(t)
	p := testenv.NewProject(t, map[string]string{"checks.toml": unitCheck, "cases": passing, "src/a": ""})
	expect(t, p, "tests", 0, "1 passed")
	expect(t, p, "tests", 0, "cached")
	p.Write("src/a", "edited")
	expect(t, p, "status", 1, "STALE", "src/a changed")
	if expect(t, p, "tests", 0); bin.Read("runs") != "run\nrun\n" {
		t.Errorf("the runs are %q", bin.Read("runs"))
	}
}

func TestProgramsAndPackagesAreFoundWhereWindowsKeepsThem(t *testing.T) {
	bin := useTools(t)
	for script, changed := range map[string]string{
		"python -m unittest":             "Lib/site-packages/flask-3.dist-info/RECORD",
		"pytest.cmd":                     "Roaming/Python/Python312/site-packages/flask-3.dist-info/RECORD",
		shell.Quote(bin.Path("built")):   "built.exe",
		"PATH=extra:$PATH; other-linter": "other-linter.exe",
	} {
		bin.Write("python.exe", "")
		t.Setenv("APPDATA", bin.Path("Roaming"))
		facts := func() string {
			root := t.TempDir()
			setup := toolchain.NewAnalyzer(root).Analyze(toolchain.Command{Script: filepath.ToSlash(script), Dir: root})
			var values []string
			for _, fact := range new(toolchain.Observer).Facts(t.Context(), setup) {
				values = append(values, fact.Value)
			}
			slices.Sort(values)
			return strings.Join(values, "\n")
		}
		before := facts()
		if bin.Write(changed, "new"); facts() == before {
			t.Errorf("%s does not depend on %s", script, changed)
		}
	}
}

func TestAHiddenFailureIsFound(t *testing.T) {
	useTools(t)
	p := testenv.NewProject(t, map[string]string{"checks.toml": `lint = [{ run = "tool test absent; true" }]`})
	expect(t, p, "lint", 1, "exit 1 from `tool test absent`")
}

func TestHooksFollowAConversation(t *testing.T) {
	useTools(t)
	p := testenv.NewProject(t, map[string]string{"checks.toml": unitCheck, "cases": passing})
	files := store.At(p.Root)
	defer testenv.Eventually(t, "the worker has ended", func() bool { return files.CountWorkers() == 0 })
	expect(t, p, "hook start", 0, "1 passed")
	if out := expect(t, p, "hook prompt", 0); out != "" {
		t.Errorf("the prompt hook repeats:\n%s", out)
	}
	p.Write("cases", failing)
	testenv.Eventually(t, "the edit hook tells of the failure", func() bool { return strings.Contains(expect(t, p, "hook edit", 0), "test_total") })
	expect(t, p, "hook shell", 0)
	expect(t, p, "hook stop --agent claude", 0, `"decision":"block"`, "test_total")
}

const routes = `[[servers]]
run = "tool serve $PORT"
url = "http://127.0.0.1:${PORT}"
%KEEP
[[routes]]
paths = ["/", "/broken"]
`

var serverID = regexp.MustCompile(`hello from (\d+)`)

func TestRoutesStartAndStopTheirServer(t *testing.T) {
	useTools(t)
	p := testenv.NewProject(t, map[string]string{"checks.toml": strings.Replace(routes, "%KEEP", "", 1)})
	out := expect(t, p, "routes", 1, "/broken", "500", "hello from")
	expectEnd(t, serverID.FindStringSubmatch(out)[1])
	p.Must(os.RemoveAll(p.Root))
}

func TestPathsThatGitBashHasChangedAreRestored(t *testing.T) {
	git := useTools(t)
	git.Write("usr/bin/msys-2.0.dll", "")
	root := filepath.ToSlash(git.Root)
	for arg, want := range map[string]string{
		root + "/": "/", root + "/a/b/": "/a/b/", "P:/1": "/p/1", "A:/": "/a",
		"C:/windows": "C:/windows", "http://localhost/a": "http://localhost/a", "sign-in": "sign-in",
	} {
		if got := proc.TypedPath(arg); got != want {
			t.Errorf("%s became %s, want %s", arg, got, want)
		}
	}
	p := testenv.NewProject(t, map[string]string{"checks.toml": strings.Replace(routes, "%KEEP", "", 1)})
	expect(t, p, "routes "+root+"/broken", 1, "FAIL /broken")
	expect(t, p, "show "+root+"/broken", 0, "FAIL /broken")
}

func TestTheRunsFolderSuitsShAndURLs(t *testing.T) {
	useTools(t)
	p := testenv.NewProject(t, map[string]string{"checks.toml": `lint = [{ run = 'echo "$VERIFY_TMP" >../tmp' }]`})
	if expect(t, p, "lint", 0); !regexp.MustCompile(`^\w:/[^\\]+$`).MatchString(p.Read("../tmp")) {
		t.Errorf("got %s", p.Read("../tmp"))
	}
}

func keptProject(t *testing.T) testenv.Project {
	useTools(t)
	p := testenv.NewProject(t, map[string]string{"checks.toml": strings.Replace(routes, "%KEEP", `keep = "1m"`, 1), "app": ""})
	t.Cleanup(func() { expect(t, p, "down", 0) })
	return p
}

// servedBy returns the id of the process that answers a run.
func servedBy(t *testing.T, p testenv.Project) string {
	t.Helper()
	return serverID.FindStringSubmatch(expect(t, p, "routes --force", 1, "hello from"))[1]
}

func TestAKeptServerServesUntilAnEditOrDown(t *testing.T) {
	p := keptProject(t)
	expect(t, p, "up", 0, "http://127.0.0.1:")
	first := servedBy(t, p)
	if next := servedBy(t, p); next != first {
		t.Errorf("%s and then %s served", first, next)
	}
	p.Write("app", "edited")
	second := servedBy(t, p)
	if expectEnd(t, first); !isAlive(t, second) {
		t.Error("the new server was not kept")
	}
	if expect(t, p, "down", 0); isAlive(t, second) {
		t.Error("down left the server")
	}
}

func TestAKilledKeeperTakesItsServersAndIsReplaced(t *testing.T) {
	p := keptProject(t)
	file := store.At(p.Root).KeeperFile("checks.toml")
	p.Must(store.At(p.Root).PrepareKeepers())
	keeper := exec.Command("verify", "keeper", file)
	p.Must(keeper.Start())
	var socket string
	testenv.Eventually(t, "the keeper listens", func() bool {
		record, _ := atomicfile.Read(file)
		socket = gjson.GetBytes(record, "socket").Str
		return socket != ""
	})
	first := servedBy(t, p)
	p.Must(keeper.Process.Kill())
	_ = keeper.Wait() // it was killed
	expectEnd(t, first)
	testenv.Eventually(t, "the socket's file is gone", func() bool { return !exists(socket) })
	if !isAlive(t, servedBy(t, p)) {
		t.Error("the new server was not kept")
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
