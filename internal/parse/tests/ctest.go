package tests

import (
	"cmp"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// ctest reads CTest. It passes the output of each failed test to Stream.Nested.
type ctest struct {
	Runner
	counts checks.Counts
	// failing is the failed test whose output is being read. --output-on-failure prints it below the verdict.
	failing, verdict string
	// outputs holds each test's output by test number, which -V puts before each line.
	outputs map[string]*text.Block
	output  text.Block
}

var (
	ctestResult = pattern.New(`^\d+/\d+ Test +#(\d+): (.+?) \.+ *(\S.*?) *[\d.]+ sec$`)
	ctestStart  = pattern.New(`^Start +\d+: (.+)`)
	ctestTotals = pattern.New(`^\d+% tests passed(?:, (\d+) tests failed)? out of \d+$`)
)

func (c *ctest) Read(l text.Line) bool {
	if strings.HasPrefix(l.Raw, "Test project ") && place.IsAbsolute(l.Raw[len("Test project "):]) {
		c.begin()
		c.counts, c.outputs = checks.Counts{Unit: tally.Tests}, map[string]*text.Block{}
		return true
	}
	if c.startLine == 0 {
		return false
	}
	if m := ctestResult.Find(l.Text); m != nil {
		c.End()
		c.endTest(m[1], m[2], strings.Trim(strings.ReplaceAll(m[3], "***", " "), " :"))
	} else if name := ctestStart.Group(l.Text); name != "" {
		c.End()
		c.test = name
	} else if ctestTotals.Matches(l.Text) || strings.HasPrefix(l.Text, "No tests were found") {
		c.End()
		c.counts.Failed = max(c.counts.Failed, text.Number(ctestTotals.Group(l.Text)))
		c.Count(c.counts)
	} else if id, s, ok := strings.Cut(l.Raw, ": "); ok && text.Number(id) > 0 && c.failing == "" {
		if c.outputs[id] == nil && len(c.outputs) < explain.MaxDetailed {
			c.outputs[id] = &text.Block{}
		}
		if output := c.outputs[id]; output != nil && !text.HasAnyPrefix(s, "Test command:", "Working Directory:", "Test timeout computed") {
			output.Add(text.NewLine(s))
		}
	} else if c.failing != "" {
		c.output.Add(l)
	}
	return true
}

func (c *ctest) endTest(id, name, verdict string) {
	switch c.test = ""; {
	case verdict == "Passed":
		c.counts.Passed++
		c.List("", name, checks.TestPassed)
	case text.ContainsAny(verdict, "Skipped", "Disabled"):
		c.counts.Skipped++
		c.List("", name, checks.TestSkipped)
	default:
		c.counts.Failed++
		c.List("", name, checks.TestFailed)
		c.failing, c.verdict, c.output = name, verdict, *cmp.Or(c.outputs[id], &text.Block{})
	}
	delete(c.outputs, id)
}

func (c *ctest) End() {
	if c.failing == "" {
		return
	}
	for _, f := range c.Nested(c.Project, c.output.Lines()) {
		if f.Name == "" {
			f.Name = c.failing
		} else if !explain.IsSameTest(f.Name, c.failing) {
			f.Name = c.failing + ": " + f.Name
		}
		if f = explain.PromoteDetail(f); f.Message == "" {
			f.Message = c.verdict
			if c.verdict == "Failed" {
				f.Detail = []string{"no output was shown; add --output-on-failure"}
			}
		} else if c.verdict != "Failed" {
			f.Message = c.verdict + ": " + f.Message
		}
		c.Record(f)
	}
	c.failing = ""
}
