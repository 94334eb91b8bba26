package prompt

import (
	"os"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/reporters"
)

// LoopVariable holds the project's root in the environment of a loop's agent.
const LoopVariable = "VERIFY_LOOP"

// InLoop reports whether this process runs under `verify loop` for the project at
// root. The agent's prompt then already has the state.
func InLoop(root string) bool {
	return os.Getenv(LoopVariable) == root
}

const testHeading = "## Current Test State (pre-computed, do not re-run unless you change code)\n"

// failureCommands is in the state itself, because an agent may never load the skill.
const failureCommands = "`verify show TEXT` prints a failure in full, and `verify --quick` tries a fix in seconds.\n"

// Briefing is the orientation and then the state. It is empty without results.
func Briefing(results []checks.Result) string {
	if len(results) == 0 {
		return ""
	}
	return join(orientation(results), summaries(results))
}

// orientation tells the agent whether it can rely on the results.
func orientation(results []checks.Result) string {
	trust := "These results are current: rely on this state until you change code."
	if !allFresh(results) {
		trust = "What is marked STALE or ERR has no current result; for the rest, rely on this state until you change code."
	}
	next := "Start with its failures, if any.\n"
	if anyFailed(results) {
		next = "Start with its failures. " + failureCommands
	}
	return "## Orientation\n" + trust + "\n" + next
}

// State is the results without the orientation.
func State(results []checks.Result) string {
	if anyFailed(results) {
		return join(summaries(results), failureCommands)
	}
	return summaries(results)
}

// summaries returns each kind's summary, shortened if it passed. The test summary gets
// the heading that says not to re-run only if all its results are fresh.
func summaries(results []checks.Result) string {
	var blocks []string
	for _, kind := range checks.Kinds() {
		ofKind := checks.OfKind(results, kind)
		block := reporters.BriefSummary(ofKind)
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

func anyFailed(results []checks.Result) bool {
	return slices.ContainsFunc(results, func(r checks.Result) bool { return r.Status == checks.Fail })
}
