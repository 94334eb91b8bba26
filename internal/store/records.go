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
)

// formatVersion changes when an older verify would misread a results file.
const formatVersion = 1

// Record is the last run of one check.
type Record struct {
	Results []checks.Result `json:"results"`
	// Fingerprint is empty when the inputs changed during the run.
	Fingerprint Fingerprint `json:"fingerprint,omitzero"`
	// Overtaken says that the fingerprint is empty because a later run failed and was then killed.
	Overtaken bool `json:"overtaken,omitempty"`
	// Snapshot identifies the list of files, from which a change can be named.
	Snapshot string    `json:"snapshot,omitempty"`
	Finished time.Time `json:"finished"`
	// Outside is set when the check asked a server that verify did not start.
	Outside bool `json:"outside,omitempty"`
	// SearchPath is the PATH that a command ran with.
	SearchPath string `json:"search_path,omitempty"`
	// Rewritten holds a short hash of the name of each input that was written during
	// the run and kept its content. With a Fingerprint, they are the check's own work.
	Rewritten string `json:"rewritten,omitempty"`
	// Baselines hold a test suite's size at recent commits, the newest last.
	Baselines []Baseline `json:"baselines,omitempty"`
}

// Fingerprint identifies all that a result describes.
type Fingerprint struct {
	Definition string `json:"definition"`
	Inputs     string `json:"inputs"`
	// Setup covers programs, installed packages and variables.
	Setup string `json:"setup,omitempty"`
}

// Baseline is what a suite counted when a commit was first checked.
type Baseline struct {
	Commit string        `json:"commit"`
	Counts checks.Counts `json:"counts"`
}

// Records holds the records of one kind by the check's name.
type Records map[string]Record

type resultsFile struct {
	Version int `json:"version"`
	// Config names the configuration's file. Without it, any in the folder may have written the records.
	Config string  `json:"config,omitempty"`
	Checks Records `json:"checks"`
}

const resultsFolder = "results"

// usualConfig keeps its results under the bare name of the kind.
const usualConfig = "checks.toml"

func (s Store) resultsPath(config string, kind checks.Kind) string {
	name := string(kind) + ".json"
	if config != usualConfig {
		name = config + "." + name
	}
	return filepath.Join(s.Dir(), resultsFolder, name)
}

// Load returns what is intact of a kind's records for the configuration file of this name.
func (s Store) Load(config string, kind checks.Kind) Records {
	var file resultsFile
	data, err := os.ReadFile(s.resultsPath(config, kind))
	if err != nil && config != usualConfig {
		data, err = os.ReadFile(s.resultsPath(usualConfig, kind))
	}
	if err != nil || json.Unmarshal(data, &file) != nil || file.Version != formatVersion || file.Checks == nil || cmp.Or(file.Config, config) != config {
		return Records{}
	}
	maps.DeleteFunc(file.Checks, func(_ string, record Record) bool { return !record.intact(kind) })
	return file.Checks
}

func (r Record) intact(kind checks.Kind) bool {
	return len(r.Results) > 0 && !slices.ContainsFunc(r.Results, func(result checks.Result) bool {
		return result.Kind != kind || !slices.Contains([]checks.Status{checks.Pass, checks.Fail, checks.Error}, result.Status)
	})
}

// Save replaces a kind's records. The caller holds the kind's lock.
func (s Store) Save(config string, kind checks.Kind, records Records) error {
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
