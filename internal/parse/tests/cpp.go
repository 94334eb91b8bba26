package tests

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// googleTest reads GoogleTest and compatible runners, which print a test's failures before its verdict.
type googleTest struct {
	Runner
	passed, failed, skipped int
}

var (
	googleBanner  = pattern.New(`^\[=+\] Running (?:\d+ )?tests? from `)
	googleVerdict = pattern.New(`\[ +(FAILED|ERROR|SKIPPED) +\] (.+?)(?:, where (.*))? \([\d.]+ ms\)$`)
	googleTotals  = pattern.New(`^\[=+\] (\d+) tests? from \d+ test \w+ ran\.`)
	googleFailure = pattern.New(`^(?:(.+?)(?::(\d+)|\((\d+)\))|unknown file): (?:Failure$|error: (.*))`)
)

func (g *googleTest) Read(l text.Line) bool {
	if !strings.Contains(l.Raw, "]") {
		return false
	}
	if googleBanner.Matches(l.Raw) {
		g.begin()
	} else if name, ok := strings.CutPrefix(l.Raw, "[ RUN      ] "); ok && g.startLine > 0 {
		g.recordBetweenTests()
		g.test = name
	} else if strings.HasPrefix(l.Raw, "[       OK ] ") && g.startLine > 0 {
		g.List("", g.test, checks.TestPassed)
		g.test, g.passed = "", g.passed+1
	} else if m := googleVerdict.Find(l.Text); m != nil && m[1] == "SKIPPED" {
		g.List("", m[2], checks.TestSkipped)
		g.test, g.skipped = "", g.skipped+1
	} else if m != nil {
		g.List("", m[2], checks.TestFailed)
		g.test, g.failed = "", g.failed+1
		g.recordFailure(m[2], m[3])
	} else if total := googleTotals.Group(l.Raw); total != "" {
		g.recordBetweenTests()
		g.Count(checks.Counts{Passed: max(0, text.Number(total)-g.failed-g.skipped), Failed: g.failed, Skipped: g.skipped, Unit: tally.Tests})
		g.passed, g.failed, g.skipped = 0, 0, 0
	} else {
		return g.extent.from > 0 && text.HasAnyPrefix(l.Raw, "[----------]", "[  PASSED  ]", "[  FAILED  ]", "[  ERROR   ]", "[  SKIPPED ]")
	}
	g.lastOwnLine = g.Number
	return true
}

// recordBetweenTests records an assertion that failed outside any test, which the counts omit.
func (g *googleTest) recordBetweenTests() {
	isCertain := func(l text.Line) bool { return strings.HasSuffix(l.Text, ": Failure") }
	if g.startLine > 0 && g.Number > g.lastOwnLine+1 && slices.ContainsFunc(g.Rest.Since(g.lastOwnLine), isCertain) {
		g.recordFailure("set-up or tear-down", "")
		g.UncountedFailure = true
	}
}

func (g *googleTest) recordFailure(name, parameter string) {
	lines := g.Rest.Since(g.lastOwnLine)
	lines = lines[max(0, slices.IndexFunc(lines, func(l text.Line) bool { return googleFailure.Matches(l.Text) })):]
	g.FailWith(name, lines, func() checks.Failure {
		if len(lines) == 0 {
			return checks.Failure{Message: "failed"}
		}
		f := explainEach(lines, googleFailure, func(lines []text.Line) checks.Failure {
			if m := googleFailure.Find(lines[0].Text); m != nil {
				lines = slices.Concat([]text.Line{text.NewLine(text.Join(":", m[1], m[2]+m[3])), text.NewLine(m[4])}, lines[1:])
			}
			return explain.Parse(joinEquality(lines)).Failure(g.Project)
		})
		if parameter != "" && !strings.Contains(parameter, "-byte object") {
			f.Detail = append(f.Detail, "with "+parameter)
		}
		return f
	})
}

// joinEquality joins the two expressions of EXPECT_EQ and their values into one line.
func joinEquality(lines []text.Line) []text.Line {
	var out []text.Line
	sides := -1 // the expressions read so far, or -1 outside an EXPECT_EQ
	for _, l := range lines {
		last := len(out) - 1
		switch {
		case l.Text == "Expected equality of these values:":
			out, sides = append(out, l), 0
		case sides < 0 || l.Indent == 0 || len(out[last].Text)+len(l.Text) > explain.LongValue:
			out, sides = append(out, l), -1
		case l.Indent > 2:
			out[last] = text.NewLine(out[last].Text + " (" + l.Text + ")")
		case sides == 0:
			out[last], sides = text.NewLine(out[last].Text+" "+l.Text), 1
		default:
			out[last] = text.NewLine(out[last].Text + " and " + l.Text)
		}
	}
	return out
}

func (g *googleTest) End() {
	if g.startLine > 0 {
		g.startLine = g.lastOwnLine
		g.recordAbort()
		g.Count(checks.Counts{Passed: g.passed, Failed: g.failed + 1, Skipped: g.skipped, Unit: tally.Tests})
	}
}

// boostTest reads Boost.Test, whose failures look like a compiler's errors.
type boostTest struct {
	Runner
	total  int
	failed map[string]bool
}

var (
	boostBanner  = pattern.New(`^Running (\d+) test cases?\.\.\.$`)
	boostFailure = pattern.New(`^(.+?)\((\d+)\): (?:fatal )?error: in "(.+?)": (.*)`)
	boostVerdict = pattern.New(`^\*\*\* (?:No errors|\d+ failures? (?:is|are)|Errors were) detected`)
)

func (b *boostTest) Read(l text.Line) bool {
	if total := boostBanner.Group(l.Raw); total != "" {
		b.begin()
		b.total, b.failed = text.Number(total), map[string]bool{}
	} else if b.startLine == 0 {
		return false
	} else if m := boostFailure.Find(l.Text); m != nil {
		if b.open(m[3]); len(b.failed) < explain.MaxFailures {
			b.failed[m[3]] = true
		}
		if b.keep(text.NewLine(m[4])); m[2] != "0" {
			b.keep(text.NewLine(m[1] + ":" + m[2]))
		}
	} else if boostVerdict.Matches(l.Text) {
		if strings.HasPrefix(l.Text, "*** No") {
			b.failed = nil // any failures were expected ones
		} else {
			b.UncountedFailure = true
		}
		b.Count(checks.Counts{Passed: max(0, b.total-len(b.failed)), Failed: len(b.failed), Unit: tally.Tests})
	} else if checkpoint, _, ok := strings.Cut(l.Text, ": last checkpoint"); ok {
		b.keep(text.NewLine(checkpoint))
		b.close()
	} else if l.Indent == 0 && !text.HasAnyPrefix(l.Text, "Mismatch ", "Collections ", "Failure occurred") {
		b.close()
		return false
	} else {
		return b.keep(l)
	}
	return true
}
