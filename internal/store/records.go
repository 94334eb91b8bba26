package store

import (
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
	// Baselines hold a test suite's size at recent commits, the newest last.
	Baselines []Baseline `json:"baselines,omitempty"`
}

// Fingerprint identifies all that a result describes.
type Fingerprint struct {
	Definition string `json:"definition"`
	Inputs     string `json:"inputs"`
}

// Baseline is what a suite counted when a commit was first checked.
type Baseline struct {
	Commit string        `json:"commit"`
	Counts checks.Counts `json:"counts"`
}

// Records holds the records of one kind by the check's name.
type Records map[string]Record

type resultsFile struct {
	Version int     `json:"version"`
	Checks  Records `json:"checks"`
}

const resultsFolder = "results"

func (s Store) resultsPath(kind checks.Kind) string {
	return filepath.Join(s.Dir(), resultsFolder, string(kind)+".json")
}

// Load returns what is intact of a kind's records.
func (s Store) Load(kind checks.Kind) Records {
	var file resultsFile
	data, err := os.ReadFile(s.resultsPath(kind))
	if err != nil || json.Unmarshal(data, &file) != nil || file.Version != formatVersion || file.Checks == nil {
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
func (s Store) Save(kind checks.Kind, records Records) error {
	data, err := json.Marshal(resultsFile{Version: formatVersion, Checks: records})
	if err != nil {
		return err
	}
	if _, err := s.Prepare(resultsFolder); err != nil {
		os.Remove(s.resultsPath(kind))
		return err
	}
	return s.replace(s.resultsPath(kind), data, 0o600)
}
