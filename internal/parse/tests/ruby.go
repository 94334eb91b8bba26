package tests

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// minitest reads Minitest, Rails and the counts of test-unit.
type minitest struct {
	Runner
	// titleFollows is set if the next line names a failed test. timed is set after the "Finished in" line.
	titleFollows, timed bool
	// awaited is the test whose verdict will follow its output.
	awaited string
}

var (
	minitestHeading = pattern.New(`^(?:\d+\) )?(Failure|Error|Skipped):$`)
	minitestTitle   = pattern.New(`^(.+?)(?: \[(.+:\d+)\])?:$`)
	minitestTotals  = pattern.New(`^\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors`)
	minitestRerun   = pattern.New(`^(?:bin/)?rails test (\S+:\d+)$`)
	minitestRunning = pattern.New(`^(\S+#test_.*?) =`)
	minitestStarted = pattern.New(`^(\S.*?#test_.*?) =(?: |$)`)
	minitestOutcome = pattern.New(`\d s = ([.FES])$`)
	// The minitest-reporters gem puts a failure's heading and name on one line.
	reportersTitle = pattern.New(`^(?:FAIL|ERROR)(?:\["(.+?)", .*\]| (\S+#test_.*) \([\d.]+s\))$`)
)

func (m *minitest) Read(l text.Line) bool {
	isTitle := m.titleFollows
	if m.titleFollows = false; m.startLine > 0 && !m.timed {
		m.readOutcome(l.Text)
	}
	if l.Raw == "# Running:" || l.Raw == "# Running tests:" || text.HasAnyPrefix(l.Raw, "Started with run options", "Loaded suite ") {
		m.begin()
		m.timed = false
	} else if text.HasAnyPrefix(l.Raw, "Finished in ", "Finished tests in ", "Fabulous run in ") {
		m.close()
		m.timed = true
		return false
	} else if m.timed && minitestTotals.Matches(l.Raw) {
		m.Count(tally.Parse(l.Text).Counts())
		m.timed = false
	} else if m.startLine == 0 {
		return false
	} else if heading := minitestHeading.Group(l.Text); heading != "" && m.Previous == "" {
		m.close()
		m.titleFollows = heading != "Skipped"
	} else if title := minitestTitle.Find(l.Text); title != nil && isTitle {
		m.open(title[1])
		m.keep(text.NewLine(title[2]))
	} else if title := reportersTitle.Group(l.Text); title != "" {
		m.open(title)
	} else if test := minitestRerun.Group(l.Text); test != "" {
		if strings.HasPrefix("/"+test, m.Project.Root+"/") && strings.Count(m.Project.Root, "/") > 1 {
			test = "/" + test // outside a Rails app, its plugin drops the first slash
		}
		file, _, _ := strings.Cut(test, ":")
		if m.TestFile = file; m.body != nil && !slices.ContainsFunc(m.body.Lines(), func(l text.Line) bool { return strings.Contains(l.Text, file) }) {
			// The assertion is in a helper, whose place is the first line.
			lines := m.body.Lines()
			m.body = nil
			m.Fail(m.title, slices.Insert(lines, min(len(lines), 1), text.NewLine(test)))
		}
		m.close()
	} else if !m.keep(l) {
		if name := minitestRunning.Group(l.Text); name != "" {
			m.test = name
		}
		return false
	}
	return true
}

// readOutcome lists a test under -v.
func (m *minitest) readOutcome(s string) {
	m.awaited = cmp.Or(minitestStarted.Group(s), m.awaited)
	if m.awaited != "" && minitestOutcome.Matches(s) {
		m.ListWord("", m.awaited, s[len(s)-1:])
		m.awaited = ""
	}
	if strings.HasPrefix(s, "Interrupted. Exiting") {
		m.completion = checks.Bailed
	}
}

// rspec reads RSpec's progress and documentation formats.
type rspec struct {
	Runner
	// section is "Failures" or "Pending". Both print their examples in the same way.
	section string
	// counted are the failures of the last run, whose files follow its counts.
	counted []checks.Failure
}

var (
	rubyFile     = pattern.New(`\.(?:rb|rake|erb)$`)
	rspecTotals  = pattern.New(`^\d+ examples?, \d+ failures?`)
	rspecOutside = pattern.New(`^(?:An error occurred (?:while loading (.+)\.|in an? .+ hook\.)|While loading (.+) a .* occurred.*)$`)
	rspecPart    = pattern.New(`^\d+\.\d+\) `)
	rspecShared  = pattern.New(`^Shared Example Group: .* called from (.+):(\d+)$`)
	rspecSource  = pattern.New(`^(?:\d+\.\d+\) )?Failure/Error:(.*)`)
	rspecRerun   = pattern.New(`^rspec '?(\S+?\.rb)[:\[]\S+ # (.*)`)
	rspecOutcome = pattern.New(`^(.*?) \((FAILED|PENDING)(?: - \d+|: .*)\)$`)
)

func (r *rspec) Read(l text.Line) bool {
	if l.Raw == "Failures:" || strings.HasPrefix(l.Raw, "Pending: (Failures listed") {
		r.close()
		r.section, _, _ = strings.Cut(l.Raw, ":")
		return false // other runners have this heading too
	}
	if m := rspecOutside.Find(l.Raw); m != nil {
		r.open(strings.TrimPrefix(m[1]+m[2], "./"))
		r.section = ""
	} else if rspecTotals.Matches(l.Raw) && strings.HasPrefix(r.Previous, "Finished in ") {
		found := tally.Parse(l.Text)
		r.UncountedFailure = r.UncountedFailure || strings.Contains(l.Text, "outside of examples")
		inside, _, _ := strings.Cut(l.Text, " error")
		found["passed"] = tally.Parse(inside).Counts().Passed
		r.close()
		r.listExamples(found["total"])
		r.counted = r.runFailures()
		r.Count(found.Counts())
	} else if len(r.counted) > 0 && rspecRerun.Matches(l.Raw) {
		m := rspecRerun.Find(l.Raw)
		r.placeFailure(r.counted, m[2], m[1])
		return false
	} else if title := numberedTitle.Group(l.Text); title != "" && l.Indent == 2 && r.section == "Failures" {
		r.open(title)
		if at, _, rest, ok := place.Cut(r.Previous); ok && rest == ":" {
			r.keep(text.NewLine(at.String())) // Hspec puts the place above the title
		}
	} else if l.Indent == 0 && l.Text != "" && (r.section != "" || text.HasAnyPrefix(l.Text, "Finished in ", "No examples found")) {
		r.close()
		r.section = ""
		return false
	} else {
		if l.Indent == 2 && r.section == "Failures" && place.IsFrame(l.Text) {
			r.close() // Hspec's place for the next title
		}
		return r.keep(l) || r.section == "Pending"
	}
	return true
}

// listExamples reads the documentation format above the counts. It marks no pass, so an example is a line
// with none indented below it.
func (r *rspec) listExamples(total int) {
	var groups outline
	leaf, leafDepth, afterBlank, listed := "", 0, false, r.roster.Len()
	endLeaf := func() {
		outcome := checks.TestPassed
		if m := rspecOutcome.Find(leaf); m != nil && m[2] == "FAILED" {
			leaf, outcome = m[1], checks.TestFailed
		} else if m != nil {
			leaf, outcome = m[1], checks.TestSkipped
		}
		if leafDepth > 0 {
			r.List("", groups.name(leafDepth, leaf), outcome)
		}
	}
	last := 0
	for _, l := range r.Rest.Since(r.lastCounted) {
		if l.Raw == "Failures:" || text.HasAnyPrefix(l.Raw, "Pending: (", "Finished in ") || rspecProfile.Matches(l.Raw) {
			break
		}
		if last > 0 && l.Number > last+1 && r.Rest.Len() >= text.BlockLines { // the middle of a long list was dropped
			groups, leafDepth = nil, 0
		}
		if depth := l.Indent / 2; l.Text != "" && l.Indent%2 == 0 && depth <= len(groups) && (depth > 0 || afterBlank) {
			if depth <= leafDepth {
				endLeaf()
			}
			groups.enter(depth, l.Text)
			leaf, leafDepth = l.Text, depth
		}
		afterBlank, last = l.Text == "", l.Number
	}
	endLeaf()
	r.mayOmitTests = r.mayOmitTests || r.roster.Len()-listed != total
}

var rspecProfile = pattern.New(`^Top \d+ slowest example`)

// ParseRSpec parses an RSpec failure. The quoted statement becomes Source, and a cause becomes one line.
func ParseRSpec(lines []text.Line) explain.Parsed {
	source, inSource := "", false
	if len(lines) > 0 {
		lines = append([]text.Line{text.NewLine(rspecPart.Replace(lines[0].Text, ""))}, lines[1:]...)
	}
	lines = slices.DeleteFunc(slices.Clone(lines), func(l text.Line) bool {
		if m := rspecSource.Find(l.Text); m != nil {
			source, inSource = strings.TrimSpace(m[1]), m[1] == ""
			return true
		}
		inSource = inSource && l.Raw != "" && !place.IsFrame(l.Text)
		return inSource
	})
	for i := 2; i < len(lines); i++ {
		if lines[i-2].Text == "# --- Caused by: ---" {
			lines[i] = text.NewLine(text.Join(" ", "Caused by:", strings.TrimLeft(lines[i-1].Text, "# "), strings.TrimLeft(lines[i].Text, "# ")))
			lines[i-2], lines[i-1] = text.Line{}, text.Line{}
			for j := i + 1; j < len(lines) && strings.HasPrefix(lines[j].Text, "#") && !place.IsFrame(lines[j].Text); j++ {
				lines[j] = text.Line{} // Ruby's highlight of the statement
			}
		}
	}
	if i := slices.IndexFunc(lines, func(l text.Line) bool { return l.Text == "Diff:" }); i >= 0 {
		margin := lines[i].Raw[:lines[i].Indent]
		lines = slices.Replace(lines, i, i+1, text.NewLine(margin+"--- expected"), text.NewLine(margin+"+++ actual"))
	}
	var callers []place.Place
	lines = slices.DeleteFunc(lines, func(l text.Line) bool {
		m := rspecShared.Find(l.Text)
		if m != nil {
			callers = append(callers, place.At(m[1], m[2]))
		}
		return m != nil
	})
	parsed := explain.Parse(lines)
	parsed.Frames = append(parsed.Frames, callers...)
	parsed.Source = cmp.Or(parsed.Source, source)
	return parsed
}
