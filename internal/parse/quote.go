package parse

import (
	"bytes"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/transcript"
)

// Quote parses the log of a result again, and returns some of its failures with what the log holds about each.
// Options.Files may be set only if the files are still those of the run.
func Quote(o Options, log []byte, counts checks.Counts, failures []checks.Failure) []checks.Quoted {
	p := New(o)
	p.transcript = &transcript.Log{Source: o.Files, Counts: counts}
	p.lanes[0].Transcript = p.transcript.NewTask(p.lanes[0].Project)
	for line := range bytes.Lines(log) {
		p.transcript.Line++
		p.lines.Write(line)
	}
	p.lines.Flush()
	for _, l := range p.lanes {
		l.end()
	}
	quoted := make([]checks.Quoted, len(failures))
	for i, f := range failures {
		quoted[i] = p.transcript.Quote(f)
	}
	return quoted
}
