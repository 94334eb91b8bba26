package tests

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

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
		n.Count(found.Counts())
	} else if m := nextestStatus.Find(l.Text); m != nil {
		if n.close(); !slices.Contains([]string{"PASS", "SKIP", "SLOW", "LEAK", "START", "RETRY", "TERMINATING"}, m[1]) {
			n.open(m[2])
			n.status = m[1]
		}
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
