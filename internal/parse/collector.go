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
)

// collector gathers any number of failures in bounded memory.
type collector struct {
	kept     []checks.Failure
	causes   map[cause]*members
	seen     map[string]bool
	overflow int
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

// absorbs counts a failure that there is no room to keep.
func (c *collector) absorbs(why cause) bool {
	switch group := c.causes[why]; {
	case group != nil && (group.count >= keptPerCause || len(c.kept) >= keptFreely):
		c.kept[group.last].More++
	case len(c.kept) >= keptAtMost:
		c.overflow++
	default:
		return false
	}
	return true
}

// add keeps a failure, unless the tool has printed it before. The column tells
// apart equal findings on one line. The result is valid until the next call.
func (c *collector) add(f checks.Failure, column int) *checks.Failure {
	identity := fmt.Sprint(f.Name, "\n", f.Place(), "\n", column, f.Rule, "\n", f.Message)
	why := causeOf(f)
	if c.seen[identity] || c.absorbs(why) {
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
	c.seen[identity] = true
	c.causes[why].count++
	c.causes[why].last = len(c.kept)
	c.kept = append(c.kept, f)
	return &c.kept[len(c.kept)-1]
}

// forget drops a test that passed when it was tried again.
func (c *collector) forget(name string) {
	c.kept = slices.DeleteFunc(c.kept, func(f checks.Failure) bool { return f.Name == name })
	c.causes, c.seen = nil, nil
}

func (c *collector) all() []checks.Failure {
	if c.overflow == 0 {
		return c.kept
	}
	rest := checks.Failure{Message: fmt.Sprintf("past the first %d causes; see the log in .verify/logs", keptAtMost), More: c.overflow - 1}
	return append(slices.Clip(c.kept), rest)
}
