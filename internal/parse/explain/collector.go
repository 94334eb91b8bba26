package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/verify/verify/checks"
)

// A collector keeps failures one by one up to these limits, and counts the rest.
const (
	MaxPerCause = 250
	// Past keptFreely only a new cause is kept, so that a rare one is never crowded out.
	maxRepeatedCauses = 2000
	MaxFailures       = 5000
	// Past keptInFull a failure keeps briefDetail lines.
	MaxDetailed = 200
	BriefDetail = 4
	// Of the rest, the first omittedRead are read and listed briefly, in up to omittedListed entries.
	maxOmitted        = 100_000
	maxOmittedEntries = 20_000
)

// collector gathers any number of failures in bounded memory.
type Collector struct {
	Kept   []checks.Failure
	causes map[Cause]*causeGroup
	seen   map[string]bool
	// overflow stands for the failures past keptAtMost, which its More counts.
	overflow checks.Failure
	// omitted gives the position of each entry in its Omitted list.
	omitted      map[omission]int
	omittedCount int
}

// omission is equal for failures that differ only in their line.
type omission struct {
	counter                   int
	name, path, rule, message string
}

type Cause struct {
	key   string
	minor bool
}

type causeGroup struct {
	count, last int
}

func CauseOf(f checks.Failure) Cause {
	if f.Name != "" {
		return Cause{cmp.Or(f.Place(), f.Message), f.Minor}
	}
	return Cause{cmp.Or(f.Rule, f.Message), f.Minor}
}

// counterFor returns the failure that must count one more of the cause, and its
// position. It is nil while there is room to keep that one.
func (c *Collector) counterFor(cause Cause) (*checks.Failure, int) {
	switch group := c.causes[cause]; {
	case group != nil && (group.count >= MaxPerCause || len(c.Kept) >= maxRepeatedCauses):
		return &c.Kept[group.last], group.last
	case len(c.Kept) >= MaxFailures:
		return &c.overflow, -1
	default:
		return nil, 0
	}
}

// absorbs counts a failure that there is no room even to list, so that the caller need not read it.
func (c *Collector) CountOnly(cause Cause) bool {
	if c.omittedCount < maxOmitted && len(c.omitted) < maxOmittedEntries {
		return false
	}
	counter, _ := c.counterFor(cause)
	if counter != nil {
		counter.More++
	}
	return counter != nil
}

// omits counts and lists a failure that there is no room to keep.
func (c *Collector) omit(f checks.Failure, cause Cause) bool {
	counter, position := c.counterFor(cause)
	if counter == nil {
		return false
	}
	counter.More++
	c.omittedCount++
	key := omission{position, f.Name, f.Path, f.Rule, f.Message}
	if i, listed := c.omitted[key]; listed {
		counter.Omitted[i].More++
		counter.Omitted[i].Line = f.Line
		return true
	}
	if c.omitted == nil {
		c.omitted = map[omission]int{}
	}
	c.omitted[key] = len(counter.Omitted)
	counter.Omitted = append(counter.Omitted, checks.Failure{Name: f.Name, Path: f.Path, Line: f.Line, Rule: f.Rule, Message: f.Message, Minor: f.Minor})
	return true
}

// add keeps a failure, unless the tool has printed it before. The column tells
// apart equal findings on one line. The result is valid until the next call.
func (c *Collector) Add(f checks.Failure, column int) *checks.Failure {
	identity := fmt.Sprint(f.Name, "\n", f.Place(), "\n", column, f.Rule, "\n", f.Message)
	cause := CauseOf(f)
	if c.seen[identity] || c.CountOnly(cause) || c.omit(f, cause) {
		return nil
	}
	if c.seen == nil {
		c.seen, c.causes = map[string]bool{}, map[Cause]*causeGroup{}
	}
	if c.causes[cause] == nil {
		c.causes[cause] = &causeGroup{}
	}
	if len(c.Kept) >= MaxDetailed && len(f.Detail) > BriefDetail {
		f.Detail = append([]string(nil), f.Detail[:BriefDetail]...)
	}
	if f.Name != "" {
		f.Output = nil // its name tells it from others
	}
	c.seen[identity] = true
	c.causes[cause].count++
	c.causes[cause].last = len(c.Kept)
	c.Kept = append(c.Kept, f)
	return &c.Kept[len(c.Kept)-1]
}

// forget drops a test that passed when it was tried again.
func (c *Collector) Remove(name string) {
	c.Kept = slices.DeleteFunc(c.Kept, func(f checks.Failure) bool { return f.Name == name })
	c.causes, c.seen, c.omitted = nil, nil, nil
}

func (c *Collector) All() []checks.Failure {
	if c.overflow.More == 0 {
		return c.Kept
	}
	rest := c.overflow
	rest.Message, rest.More = fmt.Sprintf("past the first %d causes; see the log in .verify/logs", MaxFailures), rest.More-1
	return append(slices.Clip(c.Kept), rest)
}
