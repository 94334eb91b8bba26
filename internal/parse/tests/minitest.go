package tests

import (
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// minitest reads Minitest, Rails and the counts of test-unit.
type minitest struct {
	Runner
	// titleFollows is set if the next line names a failed test. timed is set after the "Finished in" line.
	titleFollows, timed bool
}

var (
	minitestHeading = pattern.New(`^(?:\d+\) )?(Failure|Error|Skipped):$`)
	minitestTitle   = pattern.New(`^(.+?)(?: \[(.+:\d+)\])?:$`)
	minitestTotals  = pattern.New(`^\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors`)
	minitestRerun   = pattern.New(`^(?:bin/)?rails test \S+:\d+$`)
	minitestRunning = pattern.New(`^(\S+#test_.*?) =`)
	// The minitest-reporters gem puts a failure's heading and name on one line.
	reportersTitle = pattern.New(`^(?:FAIL|ERROR)(?:\["(.+?)", .*\]| (\S+#test_.*) \([\d.]+s\))$`)
)

func (m *minitest) Read(l text.Line) bool {
	isTitle := m.titleFollows
	m.titleFollows = false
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
	} else if minitestRerun.Matches(l.Text) {
		m.close()
	} else if !m.keep(l) {
		if name := minitestRunning.Group(l.Text); name != "" {
			m.test = name
		}
		return false
	}
	return true
}
