package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Watch is a script that also writes down the failures that its exit status
// leaves out: those before a pipe, a semicolon or a new line. It needs only a
// POSIX shell, and it runs the same commands on the same lines.
type Watch struct {
	source string
	// through is put before each `sh -c` whose own script needs a watch.
	through []string
	edits   []edit
	probes  []probe
}

// edit inserts text into the script.
type edit struct {
	offset uint
	text   string
}

// probe is a command whose bad status is written down.
type probe struct {
	command string
	// allowed are the statuses that are no failure here.
	allowed []int
	// handled is set when the script looks at the status itself.
	handled bool
	// A probe of a pipe covers those from feeders up to its own, which write to that pipe.
	feeders int
}

// Failure is a command that failed without ending the script.
type Failure struct {
	Command string
	Code    int
	// Handled is set when the script looked at the status, and so decides what it means.
	Handled bool
}

// NewWatch reads a script. One that cannot be parsed stays as it is, for the shell to complain of.
func NewWatch(script string, through []string) *Watch {
	w := &Watch{source: script, through: through}
	// The parser takes a carriage return for a space, and shells do not.
	if file, err := Parse(script); err == nil && !strings.Contains(script, "\r") {
		walker := newWalker(w, file)
		walker.list(file.Stmts, returned)
		walker.collectLeftJobs()
	}
	slices.SortStableFunc(w.edits, func(a, b edit) int { return int(a.offset) - int(b.offset) })
	return w
}

// Needed reports whether the script could lose a failure.
func (w *Watch) Needed() bool {
	return len(w.edits) > 0
}

// The events in a log. Each line holds one, a probe's number and a status.
const (
	failed = "failed"
	// finished takes back the next failure of a subshell: it ran to its end, so the probes inside it decide.
	finished = "finished"
	// cut says that a pipe was closed before its writer was done.
	cut = "cut"
)

// prelude defines the functions that the edits call. Both keep $? as it was.
//
// A reader such as head would kill the writer before it has a verdict, so
// verify_drain reads on. A writer with a mebibyte more to say may never end.
const prelude = `verify_note() { set -- "$1" "$2" $?; [ $3 = 0 ] || echo "$1 $2 $3" >>%[1]s || kill $$; return $3; }; ` +
	`verify_drain() { set -- "$1" $?; case $({ head -c 1048576 | wc -c; } 2>/dev/null) in *1048576) echo "` + cut + ` $1 0" >>%[1]s;; esac; return $2; }; `

// Script is the text to run. It appends to the file at log.
func (w *Watch) Script(log string) string {
	var text strings.Builder
	fmt.Fprintf(&text, prelude, Quote(log))
	done := uint(0)
	for _, e := range w.edits {
		text.WriteString(w.source[done:e.offset] + e.text)
		done = e.offset
	}
	return text.String() + w.source[done:]
}

// Failures reads what the script wrote to its log, and keeps the order.
func (w *Watch) Failures(log string) []Failure {
	type entry struct{ probe, code int }
	var entries []entry
	excused, wasCut := make([]int, len(w.probes)), make([]bool, len(w.probes))
	for line := range strings.Lines(log) {
		var event string
		var e entry
		if _, err := fmt.Sscan(line, &event, &e.probe, &e.code); err != nil || e.probe < 0 || e.probe >= len(w.probes) {
			continue
		}
		switch {
		case event == cut:
			for i := w.probes[e.probe].feeders; i < e.probe; i++ {
				wasCut[i] = true
			}
		case event == finished:
			excused[e.probe]++
		case excused[e.probe] > 0:
			excused[e.probe]--
		default:
			entries = append(entries, e)
		}
	}
	var failures []Failure
	for _, e := range entries {
		if p := w.probes[e.probe]; !wasCut[e.probe] && !slices.Contains(p.allowed, e.code) {
			failures = append(failures, Failure{Command: p.command, Code: e.code, Handled: p.handled})
		}
	}
	return failures
}

func (w *Watch) insert(offset uint, format string, args ...any) {
	w.edits = append(w.edits, edit{offset, fmt.Sprintf(format, args...)})
}

func (w *Watch) add(p probe) int {
	w.probes = append(w.probes, p)
	return len(w.probes) - 1
}

// endOf is where a statement's text ends, before its separator and the body of any here-document.
func endOf(s *syntax.Stmt) uint {
	var end uint
	switch cmd := s.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		end = endOf(cmd.Y)
	case *syntax.TimeClause:
		if end = cmd.End().Offset(); cmd.Stmt != nil {
			end = endOf(cmd.Stmt)
		}
	default:
		end = cmd.End().Offset()
	}
	for _, r := range s.Redirs {
		end = max(end, r.Word.End().Offset())
	}
	return end
}
