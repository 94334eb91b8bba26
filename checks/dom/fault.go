package dom

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

// fault is something that went wrong in a page, before it is traced to its source.
type fault struct {
	// check is the default that Allow would switch off.
	check string
	// label says what kind of thing message is.
	label, message string
	// url is that of what failed to load.
	url       string
	request   *request
	stack     []frame
	exception int
	// A minor fault is a warning, as are all those of third parties.
	minor, foreign bool

	// traced belongs to the visit, and the fields above to the journal.
	traced *checks.Failure
}

// origin is the script in which the fault arose.
func (f *fault) origin() string {
	if len(f.stack) == 0 {
		return ""
	}
	return f.stack[0].url
}

// repeats reports whether another fault tells the same, as when a framework
// logs an exception and throws it too.
func (f *fault) repeats(other *fault) bool {
	if f.minor != other.minor {
		return false
	}
	if f.check == allowRequests && other.check == allowRequests {
		return withoutQuery(f.url) == withoutQuery(other.url)
	}
	// Angular logs an error both with and without this word.
	said := func(f *fault) string { return strings.TrimPrefix(firstLine(f.message), "ERROR ") }
	return said(f) == said(other)
}

// frame is a place in a script as the browser ran it. Lines and columns count from 1.
type frame struct {
	function, url string
	line, column  int
}

func framesOf(trace *proto.RuntimeStackTrace) (frames []frame) {
	if trace == nil {
		return nil
	}
	for _, f := range trace.CallFrames {
		if f != nil && f.URL != "" {
			frames = append(frames, frame{f.FunctionName, f.URL, f.LineNumber + 1, f.ColumnNumber + 1})
		}
	}
	return frames
}

var stackLine = lazyre.New(`^\s+at (?:async )?(?:(?:.*? \()?(.+):(\d+):(\d+)\)?$)?`)

// splitStack takes the frames of V8's stack traces out of a text.
func splitStack(text string) (message string, stack []frame) {
	var kept []string
	for line := range strings.SplitSeq(shorten(text, 20*messageWidth), "\n") {
		m := stackLine().FindStringSubmatch(line)
		if m == nil {
			kept = append(kept, line)
		} else if m[1] != "" && !strings.Contains(m[1], "<anonymous>") {
			row, _ := strconv.Atoi(m[2])
			column, _ := strconv.Atoi(m[3])
			stack = append(stack, frame{url: m[1], line: row, column: column})
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n")), stack
}

const (
	// A summary has room for no more, and tracing one may take a request.
	maxTraced = 8
	maxDetail = 3
)

// traceFaults finds the source of each new fault, while its scripts are still in the tab.
func (v *visit) traceFaults(ctx context.Context) {
	for i, f := range bySeverity(v.journal.state().faults) {
		if f.traced != nil || f.foreign || i >= maxTraced {
			continue
		}
		failure := f.failure()
		if r := f.request; r != nil && (r.status >= http.StatusInternalServerError || r.failure == emptyResponse) {
			cause := v.explain(ctx, *r)
			if cause.Message != http.StatusText(r.status) && cause.Message != "" {
				failure.Message += ": " + cause.Message
			}
			failure.Path, failure.Line, failure.Detail = cause.Path, cause.Line, cause.Detail
		} else {
			failure = v.locate(ctx, f.stack).mark(failure)
		}
		f.traced = &failure
	}
}

func (f *fault) failure() checks.Failure {
	if f.traced != nil {
		return *f.traced
	}
	return failureOf(f.label + f.message)
}

// failureOf makes a text's first line the message, and the next few its detail.
func failureOf(text string) checks.Failure {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	failure := checks.Failure{Message: strings.TrimSpace(first)}
	for line := range strings.Lines(rest) {
		if line = strings.TrimSpace(line); line != "" {
			failure.Detail = appendUpTo(failure.Detail, line, maxDetail)
		}
	}
	return failure
}

// rank is lowest for the likeliest cause: a server's error or a missing script
// explains an exception, and an exception what the page then logs.
func (f *fault) rank() int {
	switch {
	case f.minor:
		return 4
	case f.request != nil && (f.request.isCode() || f.request.isData()):
		return 0
	case f.check == allowExceptions:
		return 1
	case f.check == allowConsole:
		return 2
	default:
		return 3
	}
}

// bySeverity sorts by rank. The first few of each rank go before the rest of
// any, so that a summary has room for them all.
func bySeverity(faults []*fault) []*fault {
	const few = 2
	slices.SortStableFunc(faults, func(a, b *fault) int { return a.rank() - b.rank() })
	var first, rest []*fault
	for i, f := range faults {
		if f.minor || i >= few && faults[i-few].rank() == f.rank() {
			rest = append(rest, f)
		} else {
			first = append(first, f)
		}
	}
	return append(first, rest...)
}
