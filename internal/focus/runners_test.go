//go:build unix

package focus_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/focus"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/testenv"
)

// expectOnlyChosenRun runs files that each hold one passing test, beside one that fails.
func expectOnlyChosenRun(t *testing.T, run string, files map[string]string, passing string, chosen ...string) {
	t.Helper()
	for _, name := range chosen {
		files[name] = passing
	}
	p := testenv.NewProject(t, files)
	f := focus.Of(p.Root, command.Settings{Run: run, Report: []string{"junit.xml"}})
	if tests := f.TestFiles(slices.Sorted(maps.Keys(files))); len(tests) != len(chosen)+1 {
		t.Errorf("the tests are %q", tests)
	}
	var output strings.Builder
	r := command.Run(t.Context(), checks.Tests, f.Run(chosen), checks.Target{Root: p.Root, Output: &output})
	if r.Status != checks.Pass || r.Counts.Passed != len(chosen) || len(r.Warnings) > 0 || !strings.Contains(output.String(), "Works") {
		t.Errorf("got %+v\n%s", r, &output)
	}
}

func TestGoRunsOnlyTheChosenPackagesWithTheChecksTags(t *testing.T) {
	t.Parallel()
	const test = "//go:build slow\n\npackage a\n\nimport \"testing\"\n\nfunc TestWorks(t *testing.T) {}\n"
	files := map[string]string{"go.mod": "module m\n", "a/sub/a_test.go": strings.Replace(test, "{}", "{ t.Fail() }", 1)}
	expectOnlyChosenRun(t, "go test -tags slow -vet=off ./...", files, test, "a/a_test.go")
}

func TestPytestTakesAnyFileName(t *testing.T) {
	t.Parallel()
	files := map[string]string{"pytest.ini": "[pytest]\naddopts = -q\n", "test_bad.py": "def test_bad(): assert 0\n"}
	expectOnlyChosenRun(t, shell.Quote(testenv.NeedPython(t, "pytest"))+" -m pytest", files, "def test_Works(): pass\n",
		"-dash/test_a.py", "test_$(false) 'b'.py", "[id]/test_c.py", "colons/test_d::e.py")
}

func TestNodeTakesAnyFileNameThroughNpm(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "npm")
	files := map[string]string{"package.json": `{"scripts": {"test": "node --test"}}`, "test/i.js": "process.exit(1)"}
	expectOnlyChosenRun(t, "npm test", files, `require("node:test")("Works", () => {})`, "test/[id].js", `test/$(false) 'a'+"b".js`)
}

func TestRunningNoTestFailsEvenWithAllowEmpty(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	f := focus.Of(root, command.Settings{Run: "true", Focus: "echo 1..0 {tests} | cut -c1-4", AllowEmpty: true})
	for _, chosen := range [][]string{nil, {"a.t"}} {
		if r := command.Run(t.Context(), checks.Tests, f.Run(chosen), checks.Target{Root: root}); r.Status == checks.Pass {
			t.Errorf("%q: got %+v", chosen, r)
		}
	}
}

func TestSimpleCovStaysOff(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, map[string]string{
		".simplecov": "",
		"rspec":      "module SimpleCov; def self.start; abort 'measured'; end; end\nSimpleCov.start\nputs '1..1', 'ok 1'\n",
	})
	f := focus.Of(p.Root, command.Settings{Run: shell.Quote(testenv.Need(t, "ruby")) + " rspec"})
	if r := command.Run(t.Context(), checks.Tests, f.Run([]string{"spec/a_spec.rb"}), checks.Target{Root: p.Root}); r.Status != checks.Pass {
		t.Errorf("got %+v", r)
	}
}
