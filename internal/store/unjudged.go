package store

import (
	"path/filepath"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/digest"
)

const unjudgedFolder = "unjudged"

type unjudgedFile struct {
	// Finished ties the results to their record.
	Finished time.Time       `json:"finished"`
	Results  []checks.Result `json:"results"`
}

func (s Store) unjudgedPath(config string, kind checks.Kind, name string, record Record) string {
	file := digest.Short(config, string(kind), name)
	if record.Results[0].Partial != nil {
		file += ".partial"
	}
	return filepath.Join(s.Dir(), unjudgedFolder, file+".json")
}

// saveUnjudged moves a record's Unjudged to its file, and reports whether it had any. If that
// fails, the check has to run again once the baseline changes.
func (s Store) saveUnjudged(config string, kind checks.Kind, name string, record *Record) bool {
	if record.Unjudged == nil {
		return false
	}
	if _, err := s.Prepare(unjudgedFolder); err == nil {
		_ = s.writeJSON(s.unjudgedPath(config, kind, name, *record), unjudgedFile{record.Finished, record.Unjudged})
	}
	record.Unjudged = nil
	return true
}

// Unjudged returns a record's results with the failures that its baseline left out, or nil if they are lost.
func (s Store) Unjudged(config string, kind checks.Kind, name string, record Record) []checks.Result {
	file := readJSON[unjudgedFile](s.unjudgedPath(config, kind, name, record))
	if !file.Finished.Equal(record.Finished) || !(Record{Results: file.Results}).isIntact(kind) {
		return nil
	}
	return file.Results
}
