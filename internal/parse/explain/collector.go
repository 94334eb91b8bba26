package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/verify/verify/checks"
)

// Limits of a Collector. Failures beyond them are counted, but not kept.
const (
	MaxPerCause = 250
	// Once it has maxRepeatedCauses failures, it keeps only those with a new cause, so that a rare one is not lost.
	maxRepeatedCauses = 2000
	MaxFailures       = 5000
	// Beyond MaxDetailed failures, each keeps only BriefDetail lines of detail.
	MaxDetailed = 200
	BriefDetail = 4
	// Of the failures not kept, the first maxOmitted are listed briefly, in up to maxOmittedEntries entries.
	maxOmitted        = 100_000
	maxOmittedEntries = 20_000
	// MaxComparable takes the place of these limits with KeepAll.
	MaxComparable = 200_000
)

// Collector gathers any number of failures in bounded memory. The zero value is ready to use.
type Collector struct {
	Kept []checks.Failure
	// KeepAll is set if each failure is needed, whatever its cause.
	KeepAll bool
	causes  map[Cause]*causeGroup
	seen    map[identity]bool
	// overflow.More counts the failures beyond MaxFailures.
	overflow checks.Failure
	// omitted holds each entry's index in the Omitted list of the failure that counts it.
	omitted      map[omission]int
	omittedCount int
}

// identity is a map key that is equal for a failure that a tool prints twice.
type identity struct {
	name, path, rule, message string
	line, column              int
}

// omission is a map key that is equal for failures that differ only in their line number.
type omission struct {
	counter                   int
	name, path, rule, message string
}

// Cause is a map key that groups failures.
type Cause struct {
	key   string
	minor bool
}

type causeGroup struct {
	count, last int
}

// CauseOf groups tests by place and findings by rule. If that is missing, it uses the message.
func CauseOf(f checks.Failure) Cause {
	if f.Name != "" {
		return Cause{cmp.Or(f.Place(), f.Message), f.Minor}
	}
	return Cause{cmp.Or(f.Rule, f.Message), f.Minor}
}

// counterFor returns the failure whose More counts further ones of the cause, and its index. It returns
// nil while there is room to keep them.
func (c *Collector) counterFor(cause Cause) (*checks.Failure, int) {
	switch group := c.causes[cause]; {
	case c.KeepAll && len(c.Kept) < MaxComparable:
		return nil, 0
	case group != nil && (group.count >= MaxPerCause || len(c.Kept) >= maxRepeatedCauses):
		return &c.Kept[group.last], group.last
	case len(c.Kept) >= MaxFailures:
		return &c.overflow, -1
	default:
		return nil, 0
	}
}

// CountOnly counts a failure that there is no room to keep or list, and reports whether it did. The caller can then skip parsing.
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

// omit counts and lists a failure if there is no room to keep it, and reports whether it did.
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
	c.omitted[key] = len(counter.Omitted)
	counter.Omitted = append(counter.Omitted, checks.Failure{Name: f.Name, Path: f.Path, Line: f.Line, Rule: f.Rule, Message: f.Message, Minor: f.Minor})
	return true
}

// Add stores a failure and returns it, valid until the next call. It returns nil for a duplicate or if
// there is no room. The column distinguishes equal findings on one line.
func (c *Collector) Add(f checks.Failure, column int) *checks.Failure {
	if c.seen == nil {
		c.seen, c.causes, c.omitted = map[identity]bool{}, map[Cause]*causeGroup{}, map[omission]int{}
	}
	id, cause := identity{f.Name, f.Path, f.Rule, f.Message, f.Line, column}, CauseOf(f)
	if c.seen[id] || c.CountOnly(cause) || c.omit(f, cause) {
		return nil
	}
	if c.causes[cause] == nil {
		c.causes[cause] = &causeGroup{}
	}
	if len(c.Kept) >= MaxDetailed && len(f.Detail) > BriefDetail {
		f.Detail = slices.Clone(f.Detail[:BriefDetail])
	}
	if f.Name != "" {
		f.Output = nil // the name is enough to identify it
	}
	c.seen[id] = true
	c.causes[cause].count++
	c.causes[cause].last = len(c.Kept)
	c.Kept = append(c.Kept, f)
	return &c.Kept[len(c.Kept)-1]
}

// Remove drops the failures of a test that passed on a retry.
func (c *Collector) Remove(name string) {
	c.Kept = slices.DeleteFunc(c.Kept, func(f checks.Failure) bool { return f.Name == name })
	c.causes, c.seen, c.omitted = nil, nil, nil
}

// All returns the kept failures, followed by one that counts any overflow.
func (c *Collector) All() []checks.Failure {
	if c.overflow.More == 0 {
		return c.Kept
	}
	rest := c.overflow
	rest.Message, rest.More = fmt.Sprintf("past the first %d causes; see the log in .verify/logs", MaxFailures), rest.More-1
	return append(slices.Clip(c.Kept), rest)
}
