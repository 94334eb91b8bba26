package prompt

import (
	"os"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/reporters"
)

// LoopVariable holds the project's root in the environment of a loop's agent.
const LoopVariable = "VERIFY_LOOP"

// InLoop reports whether this process descends from the agent of a loop on the
// project at root. That agent's prompt already holds the state.
func InLoop(root string) bool {
	return os.Getenv(LoopVariable) == root
}

const testHeading = "## Current Test State (pre-computed, do not re-run unless you change code)\n"

// Briefing is the orientation and then the state. It is empty without results.
func Briefing(results []checks.Result) string {
	if len(results) == 0 {
		return ""
	}
	return join(orientation(results), State(results))
}

// orientation says in two lines, under a heading, how far the results can be trusted.
func orientation(results []checks.Result) string {
	trust := "These results are current: rely on this state until you change code."
	if !allFresh(results) {
		trust = "What is marked STALE or ERR has no current result; for the rest, rely on this state until you change code."
	}
	return "## Orientation\n" + trust + "\nStart with its failures, if any.\n"
}

// State gives each kind's summary, shrunk if it passed. Only a test summary
// that is fresh throughout stands under the heading that says not to re-run.
func State(results []checks.Result) string {
	var blocks []string
	for _, kind := range checks.Kinds() {
		ofKind := checks.OfKind(results, kind)
		block := reporters.State(ofKind)
		if kind == checks.Tests && len(ofKind) > 0 && allFresh(ofKind) {
			block = testHeading + block
		}
		blocks = append(blocks, block)
	}
	return join(blocks...)
}

func allFresh(results []checks.Result) bool {
	return !slices.ContainsFunc(results, func(r checks.Result) bool { return !r.Fresh() })
}
