package store

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
)

func TestAStoredResultKeepsItsLogThroughOtherRuns(t *testing.T) {
	p := testenv.NewProject(t, nil)
	s, random := At(p.Root), rand.New(rand.NewPCG(1, 2))
	type run struct{ path, output string }
	stored := map[string]run{}
	for i := range 60 {
		s.RemoveOldFiles()
		partial, isStored, config := random.IntN(2) == 0, random.IntN(3) == 0, []string{"checks.toml", "ci.toml"}[random.IntN(2)]
		log, path := s.RunLog("tests", "unit", partial)
		output := fmt.Sprint("run ", i)
		fmt.Fprint(log, output)
		if latest := map[bool]string{false: "tests-unit.log", true: "tests-unit.partial.log"}[partial]; p.Read(".verify/logs/"+latest) != output {
			t.Fatalf("%s lacks the output of %s while it is under way", latest, output)
		}
		p.Must(log.Close())
		if isStored {
			stored[config] = run{path, output}
			p.Must(s.Save(config, checks.Tests, Records{"unit": {Results: []checks.Result{{Log: path}}}}))
		}
		for config, want := range stored {
			if got := p.Read(want.path); got != want.output {
				t.Fatalf("after %s, the log of %s holds %q, want %q", output, config, got, want.output)
			}
		}
	}
	s.RemoveOldFiles()
	// The last whole and the last partial run have two names each.
	if logs, _ := os.ReadDir(s.LogDir()); len(logs) > len(stored)+4 {
		t.Errorf("%d logs remain for %d results", len(logs), len(stored))
	}
}
