package tests

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// jest reads Jest's default and verbose reporters.
type jest struct {
	Runner
	// inConsole is set within a block that quotes a test's console output.
	inConsole      bool
	isConsoleError bool
}

var (
	jestFile    = pattern.New(`^(?:PASS|FAIL) +(?:\S+ +)??(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$`)
	scriptFile  = pattern.New(`\.(?:[cm]?[jt]sx?|vue|svelte|coffee)$`)
	jestTitle   = pattern.New(`^● +(.+)`)
	jestConsole = pattern.New(`^console\.\w+(?: \S+:\d+)?$`)
)

func (j *jest) Read(l text.Line) bool {
	switch file, title := jestFile.Group(l.Text), jestTitle.Group(l.Text); {
	case file != "" && l.Indent <= 1:
		j.close()
		j.File, j.inConsole = file, false
	case strings.HasPrefix(title, "Cannot log after"):
		j.close()
		j.inConsole = false
		return false // it fails no test, but may explain the exit code
	case title != "" && l.Indent == 2:
		j.readTitle(title)
	case l.Indent == 2 && jestConsole.Matches(l.Text):
		j.close()
		j.inConsole, j.isConsoleError = true, strings.HasPrefix(l.Text, "console.error")
	case strings.HasPrefix(l.Raw, "Tests: ") && strings.HasPrefix(j.Previous, "Test Suites: "):
		j.countWithFiles(tally.Parse(l.Text), tally.Parse(j.Previous))
		j.File = ""
	case l.Text != "" && l.Indent < 4 && (j.inConsole || l.Indent == 0 || l.Text[0] >= 0x80):
		j.close()
		j.inConsole = false
		return false
	case j.inConsole && j.isConsoleError:
		j.logged.Add(l)
	default:
		return j.inConsole || j.keep(l)
	}
	return true
}

func (j *jest) readTitle(title string) {
	j.close()
	switch j.inConsole = title == "Console"; {
	case j.inConsole:
	case title == "Test suite failed to run":
		j.open(j.File)
	case strings.HasPrefix(title, "process.exit called"):
		j.open("")
		j.keep(text.NewLine(title))
		j.UncountedFailure = true
	default:
		j.open(title)
	}
}

// parseJest skips the advice before a syntax error, and labels a cause so that it does not become the message.
func parseJest(lines []text.Line) explain.Parsed {
	if i := slices.IndexFunc(lines, func(l text.Line) bool { return l.Text == "Details:" }); i >= 0 {
		lines = lines[i:]
	}
	for i := 1; i < len(lines); i++ {
		if lines[i-1].Text == "Cause:" && lines[i].Text != "" {
			lines[i] = text.NewLine("Caused by: " + lines[i].Text)
		}
	}
	return explain.Parse(lines)
}
