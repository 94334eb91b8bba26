package parse

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// googleTest reads GoogleTest and its imitators, which print a test's failures before its verdict.
type googleTest struct {
	runner
	// mark is the last of the runner's own lines.
	mark                    int
	passed, failed, skipped int
}

var (
	googleBanner  = re(`^\[=+\] Running (?:\d+ )?tests? from `)
	googleVerdict = re(`\[ +(FAILED|ERROR|SKIPPED) +\] (.+?)(?:, where .*)? \([\d.]+ ms\)$`)
	googleTotals  = re(`^\[=+\] (\d+) tests? from \d+ test \w+ ran\.`)
	googleFailure = re(`^(?:(.+?)(?::(\d+)|\((\d+)\))|unknown file): (?:Failure$|error: (.*))`)
)

func (g *googleTest) read(l line) bool {
	if !strings.Contains(l.raw, "]") {
		return false
	}
	if googleBanner.matches(l.raw) {
		g.begin()
	} else if name, ok := strings.CutPrefix(l.raw, "[ RUN      ] "); ok && g.begun > 0 {
		g.failOutside()
		g.test = name
	} else if strings.HasPrefix(l.raw, "[       OK ] ") && g.begun > 0 {
		g.test, g.passed = "", g.passed+1
	} else if m := googleVerdict.find(l.text); m != nil {
		g.conclude(m[1], m[2])
	} else if total := googleTotals.group(l.raw); total != "" {
		g.failOutside()
		g.count(checks.Counts{Passed: max(0, number(total)-g.failed-g.skipped), Failed: g.failed, Skipped: g.skipped, Unit: unitTests})
		g.passed, g.failed, g.skipped = 0, 0, 0
	} else {
		return g.extent.from > 0 && startsWithAny(l.raw, "[----------]", "[  PASSED  ]", "[  FAILED  ]", "[  ERROR   ]", "[  SKIPPED ]")
	}
	g.mark = g.number
	return true
}

func (g *googleTest) conclude(verdict, name string) {
	if g.test = ""; verdict == "SKIPPED" {
		g.skipped++
		return
	}
	g.failed++
	g.explainSince(name)
}

// failOutside records an assertion that failed between tests, which the counts leave out.
func (g *googleTest) failOutside() {
	isCertain := func(l line) bool { return strings.HasSuffix(l.text, ": Failure") }
	if g.begun > 0 && g.number > g.mark+1 && slices.ContainsFunc(g.rest.since(g.mark), isCertain) {
		g.explainSince("set-up or tear-down")
		g.broken = true
	}
}

func (g *googleTest) explainSince(name string) {
	lines := g.rest.since(g.mark)
	lines = lines[max(0, slices.IndexFunc(lines, func(l line) bool { return googleFailure.matches(l.text) })):]
	g.failWith(name, lines, func() checks.Failure {
		if len(lines) == 0 {
			return checks.Failure{Message: "failed"}
		}
		if m := googleFailure.find(lines[0].text); m != nil {
			lines = slices.Concat([]line{newLine(joined(":", m[1], m[2]+m[3])), newLine(m[4])}, lines[1:])
		}
		return g.explain(joinEquality(lines))
	})
}

// joinEquality puts on one line the two expressions of EXPECT_EQ, each with its value.
func joinEquality(lines []line) []line {
	var out []line
	sides := -1
	for _, l := range lines {
		last := len(out) - 1
		switch {
		case l.text == "Expected equality of these values:":
			out, sides = append(out, l), 0
		case sides < 0 || l.indent == 0 || len(out[last].text)+len(l.text) > longValue:
			out, sides = append(out, l), -1
		case l.indent > 2:
			out[last] = newLine(out[last].text + " (" + l.text + ")")
		case sides == 0:
			out[last], sides = newLine(out[last].text+" "+l.text), 1
		default:
			out[last] = newLine(out[last].text + " and " + l.text)
		}
	}
	return out
}

func (g *googleTest) end() {
	if g.begun > 0 {
		g.begun = g.mark
		g.unfinished()
		g.count(checks.Counts{Passed: g.passed, Failed: g.failed + 1, Skipped: g.skipped, Unit: unitTests})
	}
}
