package store

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/atomicfile"
	"github.com/verify/verify/internal/digest"
)

// formatVersion changes when an older verify would misread a results file.
const formatVersion = 1

// Record is the last run of one check.
type Record struct {
	// Results are empty if only a part of the check has ever run.
	Results []checks.Result `json:"results"`
	// Fingerprint is empty when the inputs changed during the run.
	Fingerprint Fingerprint `json:"fingerprint,omitzero"`
	// Superseded says that the fingerprint is empty because a later run failed, which was partial or was killed.
	Superseded bool `json:"overtaken,omitempty"`
	// Snapshot identifies the list of files, from which a change can be named.
	Snapshot string    `json:"snapshot,omitempty"`
	Finished time.Time `json:"finished"`
	// ExternalServer is set when the check asked a server that verify did not start.
	ExternalServer bool `json:"outside,omitempty"`
	// UsedTmp is set when the check was seen to write in the run's folder.
	UsedTmp bool `json:"used_tmp,omitempty"`
	// SearchPath is the PATH that a command ran with.
	SearchPath string `json:"search_path,omitempty"`
	// Rewritten holds a short hash of the name of each input that was written during the
	// run and kept its content. If the record has a Fingerprint, the check wrote them itself.
	Rewritten string `json:"rewritten,omitempty"`
	// SuiteSizes hold a test suite's size at recent commits, the newest last.
	SuiteSizes []SuiteSize `json:"baselines,omitempty"`
	// Baseline identifies the checks.baseline by which Results were judged. HidesKnown is set if that left out failures.
	Baseline   string `json:"judged_by,omitempty"`
	HidesKnown bool   `json:"hides_known,omitempty"`
	// NeedsRun says that the fingerprint is empty because Results cannot be judged by today's file.
	NeedsRun bool `json:"needs_run,omitempty"`
	// Unjudged holds the results with those failures, until Save moves them to a file that hooks need not read.
	Unjudged []checks.Result `json:"-"`
	// Partial is the last partial run since this one.
	Partial *Record `json:"partial,omitempty"`
	History
}

// History is what a check's earlier runs tell about where its next failure may be.
type History struct {
	// LastPass is what the whole check last passed on.
	LastPass Revision `json:"last_pass,omitzero"`
	// FailedTests are the test files that have failed, and not passed since.
	FailedTests []string `json:"failed_tests,omitempty"`
	// QuickTime is how long the last quick run took.
	QuickTime time.Duration `json:"quick_time,omitempty"`
	// Flaky holds the tests that have both passed and failed on the same inputs, by a hash of their names.
	Flaky map[string]FlakyTest `json:"flaky,omitempty"`
	// Unresolved is a failures.Unresolved of the tests that have failed and have not been seen fixed, or of a weakened linter.
	// LastEvaded is when one last went away without a fix.
	Unresolved json.RawMessage `json:"unresolved,omitempty"`
	LastEvaded time.Time       `json:"last_evaded,omitzero"`
}

// FlakyTest says when a test was first and last seen to be flaky.
type FlakyTest struct {
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
	// Streak counts the whole runs in which it has failed since it last passed.
	Streak int `json:"streak,omitempty"`
}

// Revision identifies the project's files at one time, and what HEAD was then.
type Revision struct {
	Snapshot string `json:"snapshot"`
	Commit   string `json:"commit,omitempty"`
}

// Fingerprint identifies all that a result describes.
type Fingerprint struct {
	Definition string `json:"definition"`
	Inputs     string `json:"inputs"`
	// Setup covers programs, installed packages and variables.
	Setup string `json:"setup,omitempty"`
}

// ID is a short form, which the hooks store.
func (f Fingerprint) ID() string {
	return digest.Short(f.Definition, f.Inputs, f.Setup)
}

// SuiteSize is what a suite counted when a commit was first checked.
type SuiteSize struct {
	Commit string        `json:"commit"`
	Counts checks.Counts `json:"counts"`
}

// Records holds the records of one kind by the check's name.
type Records map[string]Record

type resultsFile struct {
	Version int `json:"version"`
	// Config names the configuration's file. If it is absent, the records count for any configuration in the folder.
	Config string  `json:"config,omitempty"`
	Checks Records `json:"checks"`
}

const resultsFolder = "results"

// The results of defaultConfig are in KIND.json, and those of another file in FILE.KIND.json.
const defaultConfig = "checks.toml"

func (s Store) resultsPath(config string, kind checks.Kind) string {
	name := string(kind) + ".json"
	if config != defaultConfig {
		name = config + "." + name
	}
	return filepath.Join(s.Dir(), resultsFolder, name)
}

// Load returns a kind's records for the named configuration file, without any that are damaged.
func (s Store) Load(config string, kind checks.Kind) Records {
	var file resultsFile
	data, err := atomicfile.Read(s.resultsPath(config, kind))
	if err != nil && config != defaultConfig {
		data, err = atomicfile.Read(s.resultsPath(defaultConfig, kind))
	}
	if err != nil || json.Unmarshal(data, &file) != nil || file.Version != formatVersion || file.Checks == nil || cmp.Or(file.Config, config) != config {
		return Records{}
	}
	maps.DeleteFunc(file.Checks, func(_ string, record Record) bool { return !record.isIntact(kind) })
	return file.Checks
}

func (r Record) isIntact(kind checks.Kind) bool {
	if r.Partial != nil && (len(r.Partial.Results) == 0 || r.Partial.Results[0].Partial == nil || !r.Partial.isIntact(kind)) {
		return false
	}
	return (len(r.Results) > 0 || r.Partial != nil) && !slices.ContainsFunc(r.Results, func(result checks.Result) bool {
		return result.Kind != kind || !slices.Contains([]checks.Status{checks.Pass, checks.Fail, checks.Error}, result.Status)
	})
}

// Save replaces a kind's records. The caller holds the kind's lock.
func (s Store) Save(config string, kind checks.Kind, records Records) error {
	for name, record := range records {
		if record.Partial != nil {
			s.saveUnjudged(config, kind, name, record.Partial)
		}
		if s.saveUnjudged(config, kind, name, &record) {
			records[name] = record
		}
	}
	data, err := json.Marshal(resultsFile{Version: formatVersion, Config: config, Checks: records})
	if err != nil {
		return err
	}
	if _, err := s.Prepare(resultsFolder); err != nil {
		os.Remove(s.resultsPath(config, kind))
		return err
	}
	return s.replace(s.resultsPath(config, kind), data, 0o600)
}
