package parse

import (
	"cmp"
	"strings"

	"github.com/verify/verify/checks"
)

// ctest reads CTest. The output of a failed test, where it is shown, is that of another runner.
type ctest struct {
	runner
	counted checks.Counts
	// failing is the test whose output follows its verdict, with --output-on-failure.
	failing, verdict string
	// outputs holds the output of each test by its number, which -V puts before each line.
	outputs map[string]*block
	output  block
}

var (
	ctestResult = re(`^\d+/\d+ Test +#(\d+): (.+?) \.+ *(\S.*?) *[\d.]+ sec$`)
	ctestStart  = re(`^Start +\d+: (.+)`)
	ctestTotals = re(`^\d+% tests passed(?:, (\d+) tests failed)? out of \d+$`)
)

func (c *ctest) read(l line) bool {
	if strings.HasPrefix(l.raw, "Test project ") && isAbsolute(l.raw[len("Test project "):]) {
		c.begin()
		c.counted, c.outputs = checks.Counts{Unit: unitTests}, map[string]*block{}
		return true
	}
	if c.begun == 0 {
		return false
	}
	if m := ctestResult.find(l.text); m != nil {
		c.end()
		c.conclude(m[1], m[2], strings.Trim(strings.ReplaceAll(m[3], "***", " "), " :"))
	} else if name := ctestStart.group(l.text); name != "" {
		c.end()
		c.test = name
	} else if ctestTotals.matches(l.text) || strings.HasPrefix(l.text, "No tests were found") {
		c.end()
		c.counted.Failed = max(c.counted.Failed, number(ctestTotals.group(l.text)))
		c.count(c.counted)
	} else if id, text, ok := strings.Cut(l.raw, ": "); ok && number(id) > 0 && c.failing == "" {
		if c.outputs[id] == nil && len(c.outputs) < keptInFull {
			c.outputs[id] = &block{}
		}
		if output := c.outputs[id]; output != nil && !startsWithAny(text, "Test command:", "Working Directory:", "Test timeout computed") {
			output.add(newLine(text))
		}
	} else if c.failing != "" {
		c.output.add(l)
	}
	return true
}

func (c *ctest) conclude(id, name, verdict string) {
	switch c.test = ""; {
	case verdict == "Passed":
		c.counted.Passed++
	case holdsAny(verdict, "Skipped", "Disabled"):
		c.counted.Skipped++
	default:
		c.counted.Failed++
		c.failing, c.verdict, c.output = name, verdict, *cmp.Or(c.outputs[id], &block{})
	}
	delete(c.outputs, id)
}

func (c *ctest) end() {
	if c.failing == "" {
		return
	}
	for _, f := range c.nested(c.output.lines()) {
		if f.Name == "" {
			f.Name = c.failing
		} else if !sameTest(f.Name, c.failing) {
			f.Name = c.failing + ": " + f.Name
		}
		if f = leadWithDetail(f); f.Message == "" {
			f.Message = c.verdict
			if c.verdict == "Failed" {
				f.Detail = []string{"no output was shown; add --output-on-failure"}
			}
		} else if c.verdict != "Failed" {
			f.Message = c.verdict + ": " + f.Message
		}
		c.record(f)
	}
	c.failing = ""
}

// nested explains the output of a test that is a program of its own.
func (p *project) nested(lines []line) []checks.Failure {
	l := newLane(*p, false)
	for _, each := range lines {
		if !strings.HasPrefix(each.raw, "Test project ") {
			l.read(each)
		}
	}
	l.end()
	var found results
	for _, r := range l.runners() {
		found.add(r, Ending{Failure: "failed"})
	}
	if len(found.failures) > 0 {
		return found.failures
	}
	return p.diagnose(lines)
}
