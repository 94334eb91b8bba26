//go:build linux

package quick

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/e2e/mutants/suite"
)

const tableHead = "\n| Suite | Whole run | Bugs planted | Chosen by | Finds | Time | CPU time |\n| --- | --: | --: | --- | --: | --: | --: |\n"

// testRun is one run of some or all tests.
type testRun struct {
	hasFailed, hasHung bool
	wall, cpu          time.Duration
	output             string
}

// result holds a suite's whole run, and the runs on bugs that the whole suite finds.
type result struct {
	whole       testRun
	planted     int
	quick, peer []testRun
}

func (r result) rows(project suite.Slow) string {
	rows := fmt.Sprintf("| %s | %.0f s | %d | `verify --quick` | %s |\n", project.Name, r.whole.wall.Seconds(), r.planted, r.figures(r.quick))
	if len(r.peer) > 0 {
		name := strings.NewReplacer("npx ", "", " --run", "", " --passWithNoTests", "").Replace(project.Peer)
		rows += fmt.Sprintf("| | | | `%s` | %s |\n", name, r.figures(r.peer))
	}
	return rows
}

// figures gives how many runs failed, and their median times as shares of the whole run's.
func (r result) figures(runs []testRun) string {
	found := 0
	var wall, cpu []float64
	for _, run := range runs {
		if run.hasFailed {
			found++
		}
		wall, cpu = append(wall, float64(run.wall)/float64(r.whole.wall)), append(cpu, float64(run.cpu)/float64(r.whole.cpu))
	}
	return fmt.Sprintf("%d of %d | %.2f | %.2f", found, len(runs), median(wall), median(cpu))
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
