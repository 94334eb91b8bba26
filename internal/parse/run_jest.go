package parse

import (
	"slices"
	"strings"
)

// jest reads Jest's default and verbose reporters.
type jest struct {
	runner
	// console is set within a block that quotes what a test printed.
	console bool
	// logging is set when that came from console.error.
	logging bool
}

func newJest(r runner) *jest {
	r.dissect, r.ownFiles = dissectJest, scriptFile
	return &jest{runner: r}
}

var (
	jestFile    = re(`^(?:PASS|FAIL) +(?:\S+ +)??(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$`)
	scriptFile  = re(`\.(?:[cm]?[jt]sx?|vue|svelte|coffee)$`)
	jestTitle   = re(`^● +(.+)`)
	jestConsole = re(`^console\.\w+(?: \S+:\d+)?$`)
)

func (j *jest) read(l line) bool {
	switch file, title := jestFile.group(l.text), jestTitle.group(l.text); {
	case file != "" && l.indent <= 1:
		j.close()
		j.file, j.console = file, false
	case strings.HasPrefix(title, "Cannot log after"):
		j.close()
		j.console = false
		return false // no test fails by it, but it may explain the exit status
	case title != "" && l.indent == 2:
		j.readTitle(title)
	case l.indent == 2 && jestConsole.matches(l.text):
		j.close()
		j.console, j.logging = true, strings.HasPrefix(l.text, "console.error")
	case strings.HasPrefix(l.raw, "Tests: ") && strings.HasPrefix(j.previous, "Test Suites: "):
		j.countWithFiles(figuresOf(l.text), figuresOf(j.previous))
		j.file = ""
	case l.text != "" && l.indent < 4 && (j.console || l.indent == 0 || l.text[0] >= 0x80):
		j.close()
		j.console = false
		return false
	case j.console && j.logging:
		j.logged.add(l)
	default:
		return j.console || j.keep(l)
	}
	return true
}

func (j *jest) readTitle(title string) {
	j.close()
	switch j.console = title == "Console"; {
	case j.console:
	case title == "Test suite failed to run":
		j.open(j.file)
	case strings.HasPrefix(title, "process.exit called"):
		j.open("")
		j.keep(newLine(title))
		j.broken = true
	default:
		j.open(title)
	}
}

// dissectJest skips the page of advice that stands before a syntax error, and keeps a cause from leading.
func dissectJest(lines []line) account {
	if i := slices.IndexFunc(lines, func(l line) bool { return l.text == "Details:" }); i >= 0 {
		lines = lines[i:]
	}
	for i := 1; i < len(lines); i++ {
		if lines[i-1].text == "Cause:" && lines[i].text != "" {
			lines[i] = newLine("Caused by: " + lines[i].text)
		}
	}
	return dissect(lines)
}
