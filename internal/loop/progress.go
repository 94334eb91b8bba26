package loop

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/verify/verify/internal/atomicfile"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/store"
)

const (
	progressFile    = "progress.json"
	progressVersion = 1
)

// progress is all that a loop knows, and is on disk between iterations.
type progress struct {
	Version int    `json:"version"`
	Task    string `json:"task"`
	// Ended is the verdict of a loop that was not interrupted.
	Ended      string      `json:"ended,omitempty"`
	Iterations []iteration `json:"iterations"`
	Failures   failures    `json:"failures"`
	Plan       plan        `json:"plan,omitzero"`
	// Seen identifies each set of failures since a box was last ticked.
	Seen     []string `json:"seen"`
	Snapshot string   `json:"snapshot"`
	// Config is the text of checks.toml when the loop began.
	Config string `json:"config"`

	// hopeless is why another iteration would be of no use.
	hopeless string
}

// iteration is what one agent did.
type iteration struct {
	Number int `json:"number"`
	// Agent is how the agent ended, unless that was well.
	Agent   string  `json:"agent,omitempty"`
	Seconds float64 `json:"seconds"`
	Usage   usage   `json:"usage,omitzero"`
	Log     string  `json:"log,omitempty"`

	Changed []string `json:"changed,omitempty"`
	Fixed   []string `json:"fixed,omitempty"`
	Broke   []string `json:"broke,omitempty"`
	Ticked  []string `json:"ticked,omitempty"`
	// Evaded words the failures and boxes that went away and do not count.
	Evaded []string `json:"evaded,omitempty"`
	// ConfigEdited names the configuration if it is not as the loop found it.
	ConfigEdited string `json:"config_edited,omitempty"`
	// Failing and Open are what was left.
	Failing int `json:"failing"`
	Open    int `json:"open"`
	// Stall says why the iteration was no progress, and Stalls how many were so in a row.
	Stall  string `json:"stall,omitempty"`
	Stalls int    `json:"stalls,omitempty"`

	// lastWords are those of an agent that ended badly. No prompt repeats them.
	lastWords string
}

func (e iteration) eventful() bool {
	return len(e.Changed)+len(e.Fixed)+len(e.Broke)+len(e.Ticked) > 0
}

// loadProgress returns nil if there is none, or none that is intact.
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

// advance takes in an observation, and fills in what it shows of the iteration.
func (p *progress) advance(entry *iteration, seen observation) {
	before := p.Failures
	p.Failures = seen.outstanding(before)
	entry.Fixed = append(before.beyond(p.Failures), before.partlyFixed(p.Failures)...)
	entry.Broke = p.Failures.beyond(before)
	entry.Ticked, entry.Evaded = p.Plan.advance(seen.boxes), p.evaded()
	entry.Failing, entry.Open = p.Failures.total(), len(p.Plan.Open)

	if len(entry.Ticked) > 0 {
		p.Seen = nil // with a step more done, the same failures are no return
	}
	state := p.state()
	switch {
	case len(entry.Ticked) > 0:
	case len(entry.Fixed) == 0:
		entry.Stall = "no failure fixed"
		if seen.config.Loop.Plan != "" {
			entry.Stall += " and no box ticked"
		}
	case slices.Contains(p.Seen, state):
		entry.Stall = "back to an earlier set of failures"
	}
	if !slices.Contains(p.Seen, state) {
		p.Seen = append(p.Seen, state)
	}
	stuck := p.Failures.sorted(func(id string, f failure) bool { return f.Cause != "" && before[id].Cause != "" })
	if len(stuck) > 0 {
		p.hopeless = fmt.Sprintf("ERR persists: %s cannot run: %s", phrase.Line(stuck[0].Label), phrase.Line(stuck[0].Cause))
	}
}

// state identifies the set of failures.
func (p *progress) state() string {
	hash := sha256.New()
	for _, id := range slices.Sorted(maps.Keys(p.Failures)) {
		fmt.Fprintf(hash, "%q %d %q\n", id, p.Failures[id].Count, p.Failures[id].Lines)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// add appends an iteration, and returns it with its place in a row of stalls.
func (p *progress) add(entry iteration) iteration {
	if entry.Stall != "" {
		entry.Stalls = p.last().Stalls + 1
	} else if len(entry.Fixed)+len(entry.Ticked) == 0 {
		entry.Stalls = p.last().Stalls // an interruption neither is a stall nor ends a row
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

// breaker says why the loop must stop short of done, if it must.
func (p *progress) breaker(limits config.Loop) string {
	switch last := p.last(); {
	case p.hopeless != "":
		return p.hopeless
	case last.Stall != "" && last.Stalls >= limits.MaxStalls:
		return fmt.Sprintf("the breaker tripped on %s in a row (%s)", phrase.Count(last.Stalls, "stall"), last.Stall)
	case len(p.Iterations) >= limits.MaxIterations:
		return fmt.Sprintf("max_iterations = %d was reached", limits.MaxIterations)
	default:
		return ""
	}
}
