package parse

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/verify/verify/checks"
)

// A collector keeps failures one by one up to these limits, and counts the rest.
const (
	keptPerCause = 250
	// Past keptFreely only a new cause is kept, so that a rare one is never crowded out.
	keptFreely = 2000
	keptAtMost = 5000
	// Past keptInFull a failure keeps briefDetail lines.
	keptInFull  = 200
	briefDetail = 4
	// Of the rest, the first omittedRead are read and listed briefly, in up to omittedListed entries.
	omittedRead   = 100_000
	omittedListed = 20_000
)

// collector gathers any number of failures in bounded memory.
type collector struct {
	kept   []checks.Failure
	causes map[cause]*members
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

type cause struct {
	what  string
	minor bool
}

type members struct {
	count, last int
}

func causeOf(f checks.Failure) cause {
	if f.Name != "" {
		return cause{cmp.Or(f.Place(), f.Message), f.Minor}
	}
	return cause{cmp.Or(f.Rule, f.Message), f.Minor}
}

// counterFor returns the failure that must count one more of the cause, and its
// position. It is nil while there is room to keep that one.
func (c *collector) counterFor(why cause) (*checks.Failure, int) {
	switch group := c.causes[why]; {
	case group != nil && (group.count >= keptPerCause || len(c.kept) >= keptFreely):
		return &c.kept[group.last], group.last
	case len(c.kept) >= keptAtMost:
		return &c.overflow, -1
	default:
		return nil, 0
	}
}

// absorbs counts a failure that there is no room even to list, so that the caller need not read it.
func (c *collector) absorbs(why cause) bool {
	if c.omittedCount < omittedRead && len(c.omitted) < omittedListed {
		return false
	}
	counter, _ := c.counterFor(why)
	if counter != nil {
		counter.More++
	}
	return counter != nil
}

// omits counts and lists a failure that there is no room to keep.
func (c *collector) omits(f checks.Failure, why cause) bool {
	counter, position := c.counterFor(why)
	if counter == nil {
		return false
	}
	counter.More++
	c.omittedCount++
	alike := omission{position, f.Name, f.Path, f.Rule, f.Message}
	if i, listed := c.omitted[alike]; listed {
		counter.Omitted[i].More++
		counter.Omitted[i].Line = f.Line
		return true
	}
	if c.omitted == nil {
		c.omitted = map[omission]int{}
	}
	c.omitted[alike] = len(counter.Omitted)
	counter.Omitted = append(counter.Omitted, checks.Failure{Name: f.Name, Path: f.Path, Line: f.Line, Rule: f.Rule, Message: f.Message, Minor: f.Minor})
	return true
}

// add keeps a failure, unless the tool has printed it before. The column tells
// apart equal findings on one line. The result is valid until the next call.
func (c *collector) add(f checks.Failure, column int) *checks.Failure {
	identity := fmt.Sprint(f.Name, "\n", f.Place(), "\n", column, f.Rule, "\n", f.Message)
	why := causeOf(f)
	if c.seen[identity] || c.absorbs(why) || c.omits(f, why) {
		return nil
	}
	if c.seen == nil {
		c.seen, c.causes = map[string]bool{}, map[cause]*members{}
	}
	if c.causes[why] == nil {
		c.causes[why] = &members{}
	}
	if len(c.kept) >= keptInFull && len(f.Detail) > briefDetail {
		f.Detail = append([]string(nil), f.Detail[:briefDetail]...)
	}
	if f.Name != "" {
		f.Output = nil // its name tells it from others
	}
	c.seen[identity] = true
	c.causes[why].count++
	c.causes[why].last = len(c.kept)
	c.kept = append(c.kept, f)
	return &c.kept[len(c.kept)-1]
}

// forget drops a test that passed when it was tried again.
func (c *collector) forget(name string) {
	c.kept = slices.DeleteFunc(c.kept, func(f checks.Failure) bool { return f.Name == name })
	c.causes, c.seen, c.omitted = nil, nil, nil
}

func (c *collector) all() []checks.Failure {
	if c.overflow.More == 0 {
		return c.kept
	}
	rest := c.overflow
	rest.Message, rest.More = fmt.Sprintf("past the first %d causes; see the log in .verify/logs", keptAtMost), rest.More-1
	return append(slices.Clip(c.kept), rest)
}
