package parse

import (
	"slices"
	"testing"
)

// A reader counts as covered if removing it changes the summary of some recording.
func TestEveryReaderHasARecording(t *testing.T) {
	all := recordings(t)
	slices.SortFunc(all, func(a, b recording) int { return len(a.output) - len(b.output) }) // the quickest first
	need := func(reader any, remove func(*lane)) {
		differs := func(r recording) bool {
			p := r.parser()
			remove(p.lanes[0])
			return summarize(t, r.Kind, r.replayTo(p)) != readText(t, r.file("summary.txt"))
		}
		if !slices.ContainsFunc(all, differs) {
			t.Errorf("no recording needs %T; add one to testdata/recordings", reader)
		}
	}
	readers := New(Options{}).lanes[0]
	for i, reader := range readers.tests.Readers {
		need(reader, func(l *lane) { l.tests.Readers = slices.Delete(l.tests.Readers, i, i+1) })
	}
	for i, reader := range readers.linters {
		need(reader, func(l *lane) { l.linters = slices.Delete(l.linters, i, i+1) })
	}
}
