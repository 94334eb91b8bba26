package loop

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/atomicfile"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/store"
)

const (
	progressFile    = "progress.json"
	progressVersion = 1
)

// progress is a loop's whole state. It is saved after each iteration.
type progress struct {
	Version int    `json:"version"`
	Task    string `json:"task"`
	// Ended is the verdict of a loop that was not interrupted.
	Ended      string              `json:"ended,omitempty"`
	Iterations []iteration         `json:"iterations"`
	Failures   failures.Unresolved `json:"failures"`
	Plan       plan                `json:"plan,omitzero"`
	// Seen identifies each set of failures since a box was last ticked.
	Seen     []string `json:"seen"`
	Snapshot string   `json:"snapshot"`
	// Config is the text of checks.toml when the loop began.
	Config string `json:"config"`
	// Baseline identifies checks.baseline at that time.
	Baseline string `json:"baseline,omitempty"`

	// fatal says why another iteration cannot help.
	fatal string
}

// iteration is what one agent did.
type iteration struct {
	Number int `json:"number"`
	// Agent says how the agent ended, unless it exited with 0.
	Agent   string  `json:"agent,omitempty"`
	Seconds float64 `json:"seconds"`
	Usage   usage   `json:"usage,omitzero"`
	Log     string  `json:"log,omitempty"`

	Changed []string `json:"changed,omitempty"`
	Fixed   []string `json:"fixed,omitempty"`
	Broke   []string `json:"broke,omitempty"`
	Ticked  []string `json:"ticked,omitempty"`
	// Evaded describes the failures and boxes that went away without being fixed or ticked.
	Evaded []string `json:"evaded,omitempty"`
	// ConfigEdited names the configuration or the baseline, if it was edited since the loop began.
	ConfigEdited string `json:"config_edited,omitempty"`
	// Failing and Open count the failures and boxes that remain.
	Failing int `json:"failing"`
	Open    int `json:"open"`
	// Stall says why the iteration made no progress. Stalls counts such iterations in a row.
	Stall  string `json:"stall,omitempty"`
	Stalls int    `json:"stalls,omitempty"`

	// lastOutput is the last line from an agent that failed. It never goes into a prompt.
	lastOutput string
}

func (e iteration) hasChanges() bool {
	return len(e.Changed)+len(e.Fixed)+len(e.Broke)+len(e.Ticked) > 0
}

// loadProgress returns nil if the file is missing or damaged.
func loadProgress(root string) *progress {
	var p progress
	data, err := os.ReadFile(filepath.Join(store.At(root).Dir(), progressFile))
	if err != nil || json.Unmarshal(data, &p) != nil || p.Version != progressVersion {
		return nil
	}
	return &p
}

func (p *progress) save(root string) error {
	data, err := json.MarshalIndent(p, "", "  ")
	if err != nil {
		return err
	}
	dir, err := store.At(root).Prepare("")
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, progressFile), append(data, '\n'), 0o600)
}

// advance updates the failures and the plan after a run, and notes the differences in entry.
func (p *progress) advance(entry *iteration, run failures.Run, boxes []box) {
	before := p.Failures
	p.Failures = run.Unresolved(before)
	entry.Fixed = append(before.NotIn(p.Failures), before.PartlyFixed(p.Failures)...)
	entry.Broke = p.Failures.NotIn(before)
	entry.Ticked, entry.Evaded = p.Plan.advance(boxes), p.evaded()
	entry.Failing, entry.Open = p.Failures.Total(), len(p.Plan.Open)

	if len(entry.Ticked) > 0 {
		p.Seen = nil // after a finished step, an earlier set of failures is not a step back
	}
	id := p.failuresID()
	switch {
	case len(entry.Ticked) > 0, len(entry.Fixed) == 0 && before.MovedOn(p.Failures):
	case len(entry.Fixed) == 0:
		entry.Stall = "no failure fixed"
		if run.Config.Loop.Plan != "" {
			entry.Stall += " and no box ticked"
		}
	case slices.Contains(p.Seen, id):
		entry.Stall = "back to an earlier set of failures"
	}
	if !slices.Contains(p.Seen, id) {
		p.Seen = append(p.Seen, id)
	}
	stuck := p.Failures.Filter(func(id string, e failures.Entry) bool { return e.ErrorCause != "" && before[id].ErrorCause != "" })
	if len(stuck) > 0 {
		p.fatal = fmt.Sprintf("ERR persists: %s cannot run: %s", phrase.OneLine(stuck[0].Label), phrase.OneLine(stuck[0].ErrorCause))
	}
}

// failuresID identifies the set of failures.
func (p *progress) failuresID() string {
	var text strings.Builder
	for _, id := range slices.Sorted(maps.Keys(p.Failures)) {
		fmt.Fprintf(&text, "%q %d %q\n", id, p.Failures[id].Count, p.Failures[id].Lines)
	}
	return digest.Short(text.String())
}

// add appends an iteration, and returns it with Stalls filled in.
func (p *progress) add(entry iteration) iteration {
	if entry.Stall != "" {
		entry.Stalls = p.last().Stalls + 1
	} else if len(entry.Fixed)+len(entry.Ticked) == 0 {
		entry.Stalls = p.last().Stalls // an interruption, or a failure that hides another, leaves the count as it was
	}
	p.Iterations = append(p.Iterations, entry)
	return entry
}

func (p *progress) last() iteration {
	if len(p.Iterations) == 0 {
		return iteration{}
	}
	return p.Iterations[len(p.Iterations)-1]
}

// stopReason says why the loop must stop before it is done, or is empty.
func (p *progress) stopReason(limits config.Loop) string {
	switch last := p.last(); {
	case p.fatal != "":
		return p.fatal
	case last.Stall != "" && last.Stalls >= limits.MaxStalls:
		return fmt.Sprintf("the breaker tripped on %s in a row (%s)", phrase.Count(last.Stalls, "stall"), last.Stall)
	case len(p.Iterations) >= limits.MaxIterations:
		return fmt.Sprintf("max_iterations = %d was reached", limits.MaxIterations)
	default:
		return ""
	}
}
