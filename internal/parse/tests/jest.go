package tests

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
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
	// inList is set in the list of tests below a file's verdict.
	inList bool
	suites outline
}

var (
	jestFile    = pattern.New(`^(?:PASS|FAIL) +(?:\S+ +)??(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$`)
	scriptFile  = pattern.New(`\.(?:[cm]?[jt]sx?|vue|svelte|coffee)$`)
	jestTitle   = pattern.New(`^● +(.+)`)
	jestConsole = pattern.New(`^console\.\w+(?: \S+:\d+)?$`)
	jestTime    = pattern.New(` \(\d+ ?ms\)$`)
)

func (j *jest) Read(l text.Line) bool {
	if j.inList {
		j.readList(l)
	}
	switch file, title := jestFile.Group(l.Text), jestTitle.Group(l.Text); {
	case file != "" && l.Indent <= 1:
		j.close()
		j.File, j.inConsole, j.inList, j.suites = file, false, true, nil
		j.ListWord(file, "", l.Text[:len("PASS")])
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
		if j.File = ""; strings.Contains(j.Previous, " of ") && !strings.Contains(j.Previous, " skipped") {
			j.completion = checks.CutShort // --bail stops between files
		}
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

func (j *jest) readList(l text.Line) {
	mark, title := cutMark(l.Text)
	if j.inList = l.Indent >= 2 && l.Text != "" && mark != "●"; !j.inList {
		return
	}
	outcome, isTest := outcomeOf(mark)
	if !isTest {
		j.suites.enter(l.Indent/2-1, l.Text)
		return
	}
	if outcome == checks.TestSkipped {
		_, title = text.CutWord(title) // "skipped" or "todo"
	}
	if name := j.suites.name(l.Indent/2-1, jestTime.Replace(title, "")); name != "" {
		j.List(j.File, name, outcome)
	}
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

// parseJest skips the advice before a syntax error.
func parseJest(lines []text.Line) explain.Parsed {
	if i := slices.IndexFunc(lines, func(l text.Line) bool { return l.Text == "Details:" }); i >= 0 {
		lines = lines[i:]
	}
	return explain.Parse(lines)
}

// countWithFiles ends a run that also counts files. If no test failed, each failed file counts as a failure.
func (r *Runner) countWithFiles(cases, files tally.Figures) {
	c := cases.Counts()
	c.Failed, r.UncountedFailure = cmp.Or(c.Failed, files["failed"]), r.UncountedFailure || files["failed"] > 0
	r.Count(c)
}

// vitest reads Vitest's default, verbose and dot reporters.
type vitest struct {
	Runner
	// listing is set within the list of failures at the end of a run.
	listing bool
	// sameError names the tests listed directly above the open one, which share its error.
	sameError []vitestTest
	// listedFile is the file whose tests are being listed below its verdict.
	listedFile string
	suites     outline
}

type vitestTest struct {
	file, name string
}

var (
	vitestBanner  = pattern.New(`^RUN +v\d\S* (.+)`)
	vitestHeading = pattern.New(`^⎯+ (.+?) ⎯+$`)
	vitestTitle   = pattern.New(`^FAIL +(?:\|.+?\| +|\S+  +)?(\S.*?\.\w+)(?: > (.+)| \[ .+ \])?$`)
	vitestTotals  = pattern.New(`^Tests +(\d+ \w+.*\(\d+\)|no tests)$`)
	vitestErrors  = pattern.New(`^Errors +(\d+) errors?$`)
	// vitestResult captures the file in a line of results, and the test's name if the line is not the file's own.
	vitestResult = pattern.New(`^(?:\|.+?\| +| \S+  +)?(\S.*?\.\w+)(?::\d+:\d+)?(?: > (.+)| +\(\d+(?: tests?\b.*?)?\)(?: .*)?)$`)
	vitestSuite  = pattern.New(`^(.+) \(\d+\)(?: \d+ms)?$`)
	vitestNotes  = pattern.New(`(?: \d+ms| \((?:retry|repeat) x\d+\)| \d+ MB heap used| \[skipped\])+$`)
)

func (v *vitest) Read(l text.Line) bool {
	if v.startLine > 0 && !v.listing {
		v.readResult(l)
	}
	switch dir, heading, title := vitestBanner.Group(l.Text), vitestHeading.Group(l.Text), vitestTitle.Find(l.Text); {
	case dir != "":
		v.begin()
		v.Project.Enter(dir)
	case heading != "":
		v.End()
		if v.listing, v.File = true, ""; !text.HasAnyPrefix(heading, "Failed ", "Unhandled Errors") {
			v.open("")
		}
	case title != nil && v.listing:
		v.readTitle(title[1], cmp.Or(title[2], title[1]))
	case strings.HasPrefix(v.Previous, "Test Files ") && vitestTotals.Matches(l.Text):
		cases := tally.Parse(vitestTotals.Group(l.Text))
		v.countWithFiles(cases, tally.Parse(strings.TrimPrefix(v.Previous, "Test Files ")))
		if total, _ := text.CutNumber(l.Text[strings.LastIndexByte(l.Text, '(')+1:]); total > cases.Sum() {
			v.completion = checks.Bailed
		}
		v.listing, v.File = false, ""
	case strings.HasPrefix(v.Previous, "Tests ") && vitestErrors.Matches(l.Text):
		v.addCounts(checks.Counts{Failed: text.Number(vitestErrors.Group(l.Text)), Unit: tally.Tests})
	case v.listing && text.HasAnyPrefix(l.Text, "⎯⎯⎯⎯⎯⎯", "This error originated in", "Test Files "):
		v.End()
	case v.startLine > 0 && strings.HasPrefix(l.Text, "No test files found"):
		v.Count(checks.Counts{Unit: tally.Tests})
		return false
	default:
		return v.keep(l)
	}
	return true
}

// readResult lists a file or a test. The default reporter leaves out the titles of suites, and so their tests stay unlisted.
func (v *vitest) readResult(l text.Line) {
	mark, rest := cutMark(l.Text)
	outcome, isResult := outcomeOf(mark)
	if !isResult {
		return
	}
	switch depth := (l.Indent - 3) / 2; {
	case l.Indent <= 1:
		if m := vitestResult.Find(rest); m != nil {
			v.listedFile, v.suites = m[1], nil
			v.List(m[1], vitestNotes.Replace(m[2], ""), outcome)
		}
	case vitestSuite.Matches(rest):
		v.suites.enter(depth, vitestSuite.Group(rest))
	default:
		if name := v.suites.name(depth, vitestNotes.Replace(rest, "")); name != "" {
			v.List(v.listedFile, name, outcome)
		}
	}
}

func (v *vitest) readTitle(file, name string) {
	if v.body != nil && v.body.Len() == 0 && len(v.sameError) < explain.MaxFailures {
		v.sameError, v.title, v.TestFile = append(v.sameError, vitestTest{cmp.Or(v.TestFile, v.File), v.title}), name, file
		return
	}
	v.End()
	v.open(name)
	v.File = file
}

func (v *vitest) End() {
	last := v.TestFile
	for _, test := range v.sameError {
		if v.TestFile = test.file; v.body != nil {
			v.Fail(test.name, v.body.Lines())
		}
	}
	v.sameError, v.TestFile = nil, last
	v.close()
}

// parseVitest replaces the object that Vitest prints for an error without a message.
func parseVitest(lines []text.Line) explain.Parsed {
	end := slices.IndexFunc(lines, func(l text.Line) bool { return l.Raw == "}" })
	if end > 1 && lines[0].Raw == "{" && strings.HasPrefix(lines[1].Text, "stack: '") {
		class, _, _ := strings.Cut(strings.TrimPrefix(lines[1].Text, "stack: '"), ":")
		lines = slices.Concat([]text.Line{text.NewLine(class + ": (no message)")}, lines[end+1:])
	}
	return explain.Parse(lines)
}
