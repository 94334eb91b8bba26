package tests

import (
	"testing"

	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// noReports is a report reader that claims nothing.
type noReports struct{ Runner }

func (*noReports) Read(text.Line) bool { return false }

// read offers the output to a new Set, and leaves it open.
func read(output string) *Set {
	stream := &Stream{Project: place.NewProject("/app", "", nil)}
	set := NewSet(stream, &noReports{Runner{Stream: stream}})
	for _, l := range text.Lines(output) {
		stream.Number++
		if l.Number = stream.Number; !set.Read(l) {
			stream.Rest.Add(l)
		}
		stream.Previous = l.Text
	}
	return set
}

func finish(set *Set, badExit bool) (all Results) {
	set.End()
	set.AddTo(&all, badExit)
	return all
}

const (
	pytestBanner = "=== test session starts ===\n"
	pytestPass   = "=== 2 passed in 0.01s ===\n"
	tapFailure   = "1..1\nnot ok 1 total\n# got 2138\n"
)

func TestConsecutiveRunsAreSummed(t *testing.T) {
	all := finish(read(pytestBanner+pytestPass+tapFailure), true)
	if all.Counts.Passed != 2 || all.Counts.Failed != 1 || len(all.Failures) != 1 || all.Failures[0].Name != "total" {
		t.Errorf("got %+v", all)
	}
}

func TestRunPrintedByATestIsIgnored(t *testing.T) {
	if all := finish(read(pytestBanner+tapFailure+".\n"+pytestPass), false); all.Failed || all.Counts.Passed != 2 {
		t.Errorf("got %+v", all)
	}
}

func TestRunWithoutCountsIsAborted(t *testing.T) {
	set := read(pytestBanner + "test_cart.py::test_total \n")
	if !set.IsRunning() {
		t.Error("the run is not running")
	}
	if all := finish(set, false); !all.Failed || len(all.Failures) != 1 || all.Failures[0].Name != "test_total" {
		t.Errorf("got %+v", all)
	}
}

func TestCountsWithoutFailuresNeedABadExit(t *testing.T) {
	for _, badExit := range []bool{false, true} {
		if all := finish(read("Finished in 0.1 seconds\n3 examples, 1 failure\n"), badExit); all.Failed != badExit {
			t.Errorf("bad exit %v: got %+v", badExit, all)
		}
	}
}

func TestMoreMayFollowAGoPackage(t *testing.T) {
	if !read("ok  \tshop\t0.1s\n").MayContinue(true) || read(pytestBanner+pytestPass).MayContinue(true) {
		t.Error("only go test should be able to continue after its counts")
	}
}
