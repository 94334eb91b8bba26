package parse

import (
	"slices"
	"strings"
)

// nextest reads cargo-nextest, which quotes Rust's own harness once for each failed test.
type nextest struct {
	runner
	// status is the open failure's, such as FAIL, SIGABRT or TIMEOUT.
	status string
}

var (
	nextestBanner = re(`^Starting \d+ tests? across \d+ binar`)
	nextestStatus = re(`^(?:TRY \d+ )?([A-Z][A-Z+ -]+?) +\[[^\]]*\] +(?:\([^)]*\) +)?\S+ +(\S.*)`)
	nextestTotals = re(`^Summary \[.*\] +[\d/]+ tests? run: (.*)`)
	// nextestHarness is what the harness and the headings around it say of any test.
	nextestHarness = re(`^(?:running 1 test$|failures:$|test result: |test .* \.\.\. FAILED$|(?:stdout|stderr|output) ─|-+ STD(?:OUT|ERR):|─+ STD(?:OUT|ERR):|Cancell?ing due to )`)
)

func (n *nextest) read(l line) bool {
	if nextestBanner.matches(l.text) {
		n.begin()
		n.dissect = n.dissectStatus
	} else if n.begun == 0 {
		return false
	} else if totals := nextestTotals.group(l.text); totals != "" {
		found := figuresOf(totals)
		found["failed"] += found["timed"] + found["exec"]
		n.count(found.counts())
	} else if m := nextestStatus.find(l.text); m != nil {
		if n.close(); !slices.Contains([]string{"PASS", "SKIP", "SLOW", "LEAK", "START", "RETRY", "TERMINATING"}, m[1]) {
			n.open(m[2])
			n.status = m[1]
		}
	} else if !nextestHarness.matches(l.text) && l.text != n.title {
		return n.keep(l)
	}
	return true
}

func (n *nextest) dissectStatus(lines []line) account {
	a := n.dissectPanic(lines)
	if !strings.Contains(n.status, "FAIL") {
		a.said = slices.Insert(a.said, 0, newLine(n.status))
	}
	return a
}
