package events

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
)

// The rules that events can break, by their names in the allow setting.
const (
	Console    = "console"
	Exceptions = "exceptions"
	Requests   = "requests"
)

// Fault is something that went wrong in a page. It does not change once recorded.
type Fault struct {
	Rule string
	// Prefix, such as "uncaught ", is printed before Message.
	Prefix, Message string
	// URL and Request identify what failed to load.
	URL     string
	Request *Request
	Stack   []Frame
	// Session is that of the window or frame whose scripts the stack names.
	Session proto.TargetSessionID
	// A warning does not fail the page. Every third-party fault is one.
	IsWarning, IsThirdParty bool

	exceptionID int
}

// Script returns the URL of the script in which the fault arose, if any.
func (f *Fault) Script() string {
	if len(f.Stack) == 0 {
		return ""
	}
	return f.Stack[0].URL
}

// duplicates is true, for example, when a framework both logs and throws an error.
func (f *Fault) duplicates(other *Fault) bool {
	if f.IsWarning != other.IsWarning {
		return false
	}
	if f.Rule == Requests && other.Rule == Requests {
		return urls.StripQuery(f.URL) == urls.StripQuery(other.URL)
	}
	// Angular logs an error both with and without this prefix.
	headline := func(f *Fault) string { return strings.TrimPrefix(tab.FirstLine(f.Message), "ERROR ") }
	return headline(f) == headline(other)
}

// Add records a fault that was found by other means than an event.
func (j *Journal) Add(f *Fault) {
	j.locked(func() { j.add(f) })
}

// add records a fault, unless it is allowed, ignored or a duplicate.
func (j *Journal) add(f *Fault) {
	isStubbed := f.Rule == Requests && f.Request == nil && j.IsStubbed != nil && j.IsStubbed(http.MethodGet, f.URL) // as a broken image
	isExcused := isStubbed || j.Allows(f.Rule) || j.Ignores(f.Message, f.URL, f.Script())
	if isExcused || f.IsWarning {
		j.excused = appendUpTo(j.excused, f.Message, MaxFaults)
	}
	if !isExcused && !j.tryAppend(f) && f.exceptionID != 0 {
		j.spare = appendUpTo(j.spare, f, maxSpare)
	}
}

// tryAppend limits each rank separately, so that a flood of one rank hides no other.
func (j *Journal) tryAppend(f *Fault) bool {
	sameRank := 0
	for _, other := range j.state.Faults {
		if other.rank() == f.rank() {
			sameRank++
		}
	}
	if sameRank >= MaxFaults || slices.ContainsFunc(j.state.Faults, f.duplicates) {
		return false
	}
	j.state.Faults = append(j.state.Faults, f)
	return true
}

// IsExcused reports whether message is part of a fault that was allowed, ignored or only a warning.
func (j *Journal) IsExcused(message string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return message != "" && slices.ContainsFunc(j.excused, func(excused string) bool { return strings.Contains(excused, message) })
}

// rank is lowest for the likeliest cause: a failed request explains an exception, which explains a console error.
func (f *Fault) rank() int {
	switch {
	case f.IsWarning:
		return 4
	case f.Request != nil && (f.Request.isCode() || f.Request.isData()):
		return 0
	case f.Rule == Exceptions:
		return 1
	case f.Rule == Console:
		return 2
	default:
		return 3
	}
}

// BySeverity sorts faults in place by rank. The list that it returns starts with
// the first two of each rank, so that a short summary shows every rank.
func BySeverity(faults []*Fault) []*Fault {
	const perRank = 2
	slices.SortStableFunc(faults, func(a, b *Fault) int { return a.rank() - b.rank() })
	var first, rest []*Fault
	for i, f := range faults {
		if f.IsWarning || i >= perRank && faults[i-perRank].rank() == f.rank() {
			rest = append(rest, f)
		} else {
			first = append(first, f)
		}
	}
	return append(first, rest...)
}
