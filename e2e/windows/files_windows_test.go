//go:build e2e

package windows

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/atomicfile"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/testenv"
)

func TestAFileIsReplacedWholeBesideReaders(t *testing.T) {
	texts := []string{strings.Repeat("a", 50_000), strings.Repeat("b", 30_000)}
	p := testenv.NewProject(t, map[string]string{"file": texts[0]})
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for i := range 100 {
			if err := atomicfile.Write(p.Path("file"), []byte(texts[i%2]), 0o644); err != nil {
				t.Error(err)
			}
		}
	})
	for range 200 {
		if data, err := atomicfile.Read(p.Path("file")); !slices.Contains(texts, string(data)) {
			t.Fatalf("read %d bytes: %v", len(data), err)
		}
		time.Sleep(time.Millisecond)
	}
}

func TestAnOpenSummaryDoesNotStayGreen(t *testing.T) {
	useTools(t)
	p := testenv.NewProject(t, map[string]string{"checks.toml": unitCheck, "cases": passing})
	expect(t, p, "tests", 0)
	reader, err := os.Open(p.Path(".test-summary"))
	p.Must(err)
	defer reader.Close()
	p.Write("cases", failing)
	if expect(t, p, "tests", 1); !strings.Contains(p.Read(".test-summary"), "FAIL test_total") {
		t.Errorf("the summary is:\n%s", p.Read(".test-summary"))
	}
}

func TestALockHasOneHolder(t *testing.T) {
	files := store.At(testenv.NewProject(t, nil).Root)
	first, second := files.Locks(), files.Locks()
	defer second.Release()
	if !first.Try(checks.Tests) || second.Try(checks.Tests) || !second.Try(checks.Lint) {
		t.Error("want tests for the first, and lint for the second")
	}
	if first.Release(); !second.Try(checks.Tests) {
		t.Error("the lock was not released")
	}
	release := files.HoldWorker(t.Context(), "a")
	held := files.HasWorker("a")
	if release(); !held || files.CountWorkers() != 0 {
		t.Error("want one worker, and then none")
	}
}

func TestStampsSettleAndShowEditsThatKeepSizeAndTime(t *testing.T) {
	for name, edit := range map[string]func(testenv.Project){
		"in place": func(p testenv.Project) { p.Write("src/a", "two") },
		"replaced": func(p testenv.Project) { p.Must(atomicfile.Write(p.Path("src/a"), []byte("two"), 0o644)) },
		"through another name": func(p testenv.Project) {
			other := testenv.NewProject(t, nil)
			p.Must(os.Link(p.Path("src/a"), other.Path("b")))
			other.Write("b", "two")
		},
	} {
		p, state, past := testenv.NewProject(t, map[string]string{"src/a": "one"}), t.TempDir(), time.Now().Add(-time.Hour)
		digest := func() string {
			p.Must(os.Chtimes(p.Path("src/a"), past, past))
			testenv.Eventually(t, "the stamp is trusted", func() bool {
				_, isSettled := inputs.Stamp(p.Root, "src/a")
				return isSettled
			})
			snapshot, err := inputs.Scan(t.Context(), inputs.Options{Root: p.Root, StateDir: state})
			p.Must(err)
			return snapshot.ID()
		}
		before := digest()
		if edit(p); digest() == before {
			t.Errorf("%s: the edit was missed", name)
		}
	}
}

func TestARenameToAnotherCaseIsAnEdit(t *testing.T) {
	p, state, globs := testenv.NewProject(t, map[string]string{"Cart.py": ""}), t.TempDir(), []string{"Cart.py"}
	digest := func() string {
		snapshot, err := inputs.Scan(t.Context(), inputs.Options{Root: p.Root, StateDir: state, Globs: [][]string{globs}})
		p.Must(err)
		return snapshot.Digest(globs)
	}
	before := digest()
	p.Must(os.Rename(p.Path("Cart.py"), p.Path("between")))
	p.Must(os.Rename(p.Path("between"), p.Path("cart.py")))
	if after := digest(); after == before || digest() != after {
		t.Error("want the digest to change once")
	}
}

func TestInputsSpelledInAnotherCaseAreWatched(t *testing.T) {
	useTools(t)
	for _, glob := range []string{"SRC/**", "SRC/a.py", "src/A.py", "Src/*.py"} {
		config := `tests = [{ run = "tool test cases", inputs = ["cases", "` + glob + `"] }]`
		p := testenv.NewProject(t, map[string]string{"checks.toml": config, "cases": passing, "src/a.py": ""})
		expect(t, p, "tests", 0)
		p.Write("src/a.py", "edited")
		expect(t, p, "status", 1, "STALE")
	}
}
