package tests

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// cargo reads Rust's test harness. Package lint reads the compile errors.
type cargo struct {
	Runner
	// failed names the run's failed tests, which have no section of their own under --nocapture.
	failed []string
	// target is the program whose tests are running.
	target string
}

var (
	cargoBanner = pattern.New(`^running \d+ tests?$`)
	cargoTitle  = pattern.New(`^---- (.+) std(?:out|err) ----$`)
	cargoFailed = pattern.New(`^test (.+?)(?: - should panic)? \.\.\. FAILED$`)
	cargoTotals = pattern.New(`^test result: \w+\. (\d+ passed; \d+ failed; \d+ ignored); (\d+) measured`)
	cargoTarget = pattern.New(`^(?:Running (?:unittests )?(\S+) \(.*?([\w-]+)-[0-9a-f]{16}(?:\.exe)?\)|(Doc-tests) (\S+))$`)
	// CargoStops follows a target that failed. Under --no-fail-fast, cargoEnds follows the last.
	CargoStops = pattern.New(`^error: (?:doc)?test failed, to rerun pass `)
	cargoEnds  = pattern.New(`^error: \d+ targets? failed:$`)
	docTest    = pattern.New(`^(\S+) - .*\(line (\d+)\)`)
)

func (c *cargo) Read(l text.Line) bool {
	if cargoBanner.Matches(l.Raw) && c.Previous == "" && c.body == nil {
		c.begin()
		c.failed, c.parse = nil, c.parsePanic
		return true
	}
	if c.startLine == 0 {
		c.readBetweenTargets(l)
		return false
	}
	if test, ok := strings.CutPrefix(l.Raw, "test "); ok && c.body == nil {
		name, verdict, _ := strings.Cut(test, " ... ")
		verdict, _, _ = strings.Cut(verdict, ",")
		c.ListWord("", cargoMode.Replace(name, ""), verdict)
	}
	if title := cargoTitle.Group(l.Raw); title != "" && c.failed != nil {
		c.open(title)
	} else if m := cargoTotals.Find(l.Raw); m != nil {
		c.close()
		c.explainUncaptured()
		c.ranUncounted = c.ranUncounted || m[2] != "0"
		if outcome, _ := outcomeOf(strings.TrimSuffix(strings.Fields(l.Raw)[2], ".")); c.target != "" {
			c.roster.Add("", "", outcome)
			c.setScope(c.target)
		}
		c.Count(tally.Parse(m[1]).Counts())
		c.target = ""
	} else if l.Raw == "failures:" {
		c.close()
		c.failed = append(c.failed, "")
	} else if name := cargoFailed.Group(l.Raw); name != "" && len(c.failed) < explain.MaxDetailed {
		c.failed = append(c.failed, name)
	} else {
		return c.keep(l) || strings.HasPrefix(l.Raw, "test ") && text.ContainsAny(l.Raw, " ... ok", " ... ignored")
	}
	return true
}

var cargoMode = pattern.New(` - (?:should panic|compile fail|compile)$`)

func (c *cargo) readBetweenTargets(l text.Line) {
	switch {
	case l.Indent > 0 && cargoTarget.Matches(l.Text):
		m := cargoTarget.Find(l.Text)
		c.target = text.Join(" ", m[2], m[1], m[4], m[3])
	case !strings.HasPrefix(l.Raw, "error: "):
	case strings.HasPrefix(l.Raw, "error: could not compile `") && !c.IsLint:
		c.UncountedFailure = true
		c.markSeen()
	case CargoStops.Matches(l.Raw):
		c.completion = checks.CutShort
	case cargoEnds.Matches(l.Raw) && !c.UncountedFailure:
		c.completion = ""
	}
}

// parsePanic parses from the panic onwards, and keeps the test's last output before it as notes.
func (r *Runner) parsePanic(lines []text.Line) explain.Parsed {
	start := max(0, slices.IndexFunc(lines, func(l text.Line) bool { return strings.Contains(l.Text, " panicked at ") }))
	parsed := explain.Parse(lines[start:])
	for _, s := range explain.Tail(r.Project, lines[:start], 2) {
		if !text.HasAnyPrefix(s, "Test executable failed", "stderr:") {
			parsed.Notes = append(parsed.Notes, checks.Printed+s)
		}
	}
	if i := slices.IndexFunc(parsed.Message, func(l text.Line) bool { return place.Arrow.Matches(l.Text) }); i >= 0 {
		m := place.Arrow.Find(parsed.Message[i].Text) // a doctest that does not compile
		parsed.Frames, parsed.Message = append(parsed.Frames, place.At(m[1], m[2])), slices.Delete(parsed.Message, i, i+1)
	}
	if m := docTest.Find(r.title); m != nil {
		parsed.Frames = append(parsed.Frames, place.At(m[1], m[2]))
	}
	return parsed
}

func (c *cargo) explainUncaptured() {
	for _, name := range c.failed {
		if name == "" || slices.ContainsFunc(c.failures.Kept, func(f checks.Failure) bool { return f.Name == name }) {
			continue
		}
		printed := c.Rest.Since(c.startLine)
		start := slices.IndexFunc(printed, func(l text.Line) bool { return strings.Contains(l.Text, "thread '"+name+"'") })
		if start < 0 {
			c.Record(checks.Failure{Name: name, Message: "failed", Detail: explain.Tail(c.Project, slices.DeleteFunc(printed, func(l text.Line) bool { return !explain.Exception.Matches(l.Text) }), 1)})
			continue
		}
		end := start + 1
		for end < len(printed) && printed[end].Text != "" && !text.HasAnyPrefix(printed[end].Text, "note: ", "thread '", "stack backtrace") {
			end++
		}
		c.Fail(name, printed[start:end])
	}
}

// nextest reads cargo-nextest, which quotes the output of Rust's harness for each failed test.
type nextest struct {
	Runner
	// status is the status of the open failure, such as FAIL, SIGABRT or TIMEOUT.
	status string
}

var (
	nextestBanner = pattern.New(`^Starting \d+ tests? across \d+ binar`)
	nextestStatus = pattern.New(`^(?:TRY \d+ )?([A-Z][A-Z+ -]+?) +\[[^\]]*\] +(?:\([^)]*\) +)?\S+ +(\S.*)`)
	nextestTotals = pattern.New(`^Summary \[.*\] +[\d/]+ tests? run: (.*)`)
	// nextestHarness matches the lines that the harness and nextest print for every test.
	nextestHarness = pattern.New(`^(?:running 1 test$|failures:$|test result: |test .* \.\.\. FAILED$|(?:stdout|stderr|output) ─|-+ STD(?:OUT|ERR):|─+ STD(?:OUT|ERR):|Cancell?ing due to )`)
)

func (n *nextest) Read(l text.Line) bool {
	if nextestBanner.Matches(l.Text) {
		n.begin()
		n.parse = n.parseWithStatus
	} else if n.startLine == 0 {
		return false
	} else if totals := nextestTotals.Group(l.Text); totals != "" {
		found := tally.Parse(totals)
		found["failed"] += found["timed"] + found["exec"]
		if run, _, _ := strings.Cut(l.Text, " run: "); strings.Contains(run, "/") {
			n.completion = checks.Bailed
		}
		n.Count(found.Counts())
	} else if m := nextestStatus.Find(l.Text); m != nil {
		if n.close(); !slices.Contains([]string{"PASS", "SKIP", "SLOW", "LEAK", "START", "RETRY", "TERMINATING"}, m[1]) {
			n.open(m[2])
			n.status = m[1]
		}
		n.ListWord("", m[2], m[1])
	} else if !nextestHarness.Matches(l.Text) && l.Text != n.title {
		return n.keep(l)
	}
	return true
}

func (n *nextest) parseWithStatus(lines []text.Line) explain.Parsed {
	parsed := n.parsePanic(lines)
	if !strings.Contains(n.status, "FAIL") {
		parsed.Message = slices.Insert(parsed.Message, 0, text.NewLine(n.status))
	}
	return parsed
}
