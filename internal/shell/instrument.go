package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Instrumented is a script extended to log the failures that its exit status hides: those before a pipe,
// a semicolon or a newline. It needs only a POSIX shell, and keeps commands and line numbers.
type Instrumented struct {
	source string
	// wrapper is the command put before each `sh -c` whose script must be instrumented too.
	wrapper    []string
	insertions []insertion
	probes     []probe
}

type insertion struct {
	offset uint
	text   string
}

// probe is a command whose non-zero exit status is logged.
type probe struct {
	command string
	// allowed are the exit statuses that are not failures here.
	allowed []int
	// handled is set when the script checks the status itself.
	handled bool
	// firstWriter is set in the probe of a pipe's reader. The probes from that index up to this one are the writers.
	firstWriter int
}

// Failure is a command that failed without ending the script.
type Failure struct {
	Command string
	Code    int
	// Handled is set when the script checked the status, and so decides what it means.
	Handled bool
}

// Instrument adds probes to a script. One with a syntax error is left unchanged, for the shell to report.
func Instrument(script string, wrapper []string) *Instrumented {
	in := &Instrumented{source: script, wrapper: wrapper}
	// mvdan.cc/sh 3.15 treats a carriage return as a space, but shells do not.
	if file, err := Parse(script); err == nil && !strings.Contains(script, "\r") {
		walker := newWalker(in, file)
		walker.walkList(file.Stmts, statusReturned)
		walker.collectRemainingJobs()
	}
	slices.SortStableFunc(in.insertions, func(a, b insertion) int { return int(a.offset) - int(b.offset) })
	return in
}

// CanHideFailure reports whether the script could lose a failure.
func (in *Instrumented) CanHideFailure() bool {
	return len(in.insertions) > 0
}

// Each line of the log holds one of these events, a probe's index and an exit status.
const (
	eventFailed = "failed"
	// eventFinished means that a subshell ran to its end. Its status is then ignored, because the probes inside it decide.
	eventFinished = "finished"
	// eventCut means that a pipe was closed before its writer finished.
	eventCut = "cut"
)

// prelude defines the functions that the insertions call. Both preserve $?.
//
// A reader such as head would kill the writer before it exits, so verify_drain keeps reading. It stops
// after 1 MiB, because the writer may never finish.
const prelude = `verify_note() { set -- "$1" "$2" $?; [ $3 = 0 ] || echo "$1 $2 $3" >>%[1]s || kill $$; return $3; }; ` +
	`verify_drain() { set -- "$1" $?; case $({ head -c 1048576 | wc -c; } 2>/dev/null) in *1048576) echo "` + eventCut + ` $1 0" >>%[1]s;; esac; return $2; }; `

// Script returns the instrumented script, which appends to the file at log.
func (in *Instrumented) Script(log string) string {
	var text strings.Builder
	fmt.Fprintf(&text, prelude, Quote(log))
	done := uint(0)
	for _, e := range in.insertions {
		text.WriteString(in.source[done:e.offset] + e.text)
		done = e.offset
	}
	return text.String() + in.source[done:]
}

// Failures parses the content of the log, in order.
func (in *Instrumented) Failures(log string) []Failure {
	type entry struct{ probe, code int }
	var entries []entry
	cancelled, wasCut := make([]int, len(in.probes)), make([]bool, len(in.probes))
	for line := range strings.Lines(log) {
		var event string
		var e entry
		if _, err := fmt.Sscan(line, &event, &e.probe, &e.code); err != nil || e.probe < 0 || e.probe >= len(in.probes) {
			continue
		}
		switch {
		case event == eventCut:
			for i := in.probes[e.probe].firstWriter; i < e.probe; i++ {
				wasCut[i] = true
			}
		case event == eventFinished:
			cancelled[e.probe]++
		case cancelled[e.probe] > 0:
			cancelled[e.probe]--
		default:
			entries = append(entries, e)
		}
	}
	var failures []Failure
	for _, e := range entries {
		if p := in.probes[e.probe]; !wasCut[e.probe] && !slices.Contains(p.allowed, e.code) {
			failures = append(failures, Failure{Command: p.command, Code: e.code, Handled: p.handled})
		}
	}
	return failures
}

func (in *Instrumented) insert(offset uint, format string, args ...any) {
	in.insertions = append(in.insertions, insertion{offset, fmt.Sprintf(format, args...)})
}

func (in *Instrumented) addProbe(p probe) int {
	in.probes = append(in.probes, p)
	return len(in.probes) - 1
}

// endOf returns the offset at which a statement ends, before its separator and any here-document.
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
