package parse

// minitest reads Minitest, Rails and the counts of test-unit.
type minitest struct {
	runner
	// titled is set when the next line names a failed test, and timed once the run has given its time.
	titled, timed bool
}

var (
	minitestHeading = re(`^(?:\d+\) )?(Failure|Error|Skipped):$`)
	minitestTitle   = re(`^(.+?)(?: \[(.+:\d+)\])?:$`)
	minitestTotals  = re(`^\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors`)
	minitestRerun   = re(`^(?:bin/)?rails test \S+:\d+$`)
	minitestRunning = re(`^(\S+#test_.*?) =`)
	// minitest-reporters heads a failure in one line.
	reportersTitle = re(`^(?:FAIL|ERROR)(?:\["(.+?)", .*\]| (\S+#test_.*) \([\d.]+s\))$`)
)

func (m *minitest) read(l line) bool {
	titled := m.titled
	m.titled = false
	if l.raw == "# Running:" || l.raw == "# Running tests:" || startsWithAny(l.raw, "Started with run options", "Loaded suite ") {
		m.begin()
		m.timed = false
	} else if startsWithAny(l.raw, "Finished in ", "Finished tests in ", "Fabulous run in ") {
		m.close()
		m.timed = true
		return false
	} else if m.timed && minitestTotals.matches(l.raw) {
		m.count(figuresOf(l.text).counts())
		m.timed = false
	} else if m.begun == 0 {
		return false
	} else if heading := minitestHeading.group(l.text); heading != "" && m.previous == "" {
		m.close()
		m.titled = heading != "Skipped"
	} else if title := minitestTitle.find(l.text); title != nil && titled {
		m.open(title[1])
		m.keep(newLine(title[2]))
	} else if title := reportersTitle.group(l.text); title != "" {
		m.open(title)
	} else if minitestRerun.matches(l.text) {
		m.close()
	} else if !m.keep(l) {
		if name := minitestRunning.group(l.text); name != "" {
			m.test = name
		}
		return false
	}
	return true
}
