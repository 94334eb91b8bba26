package transcript

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	goTestName    = pattern.New(`^(?:Test|Fuzz|Example|Benchmark)\w*(?:/\S*)?$`)
	goPackageLine = pattern.New(`^(?:ok|FAIL|\?) *\t\S|^=== (?:FAIL|SKIP): |^DONE \d+ `) // the last two are gotestsum's
	// goEvent captures output without a newline before a line of go test, and that line's word and test.
	goEvent = pattern.New(`^(.*?)(?:=== (RUN|PAUSE|CONT|NAME)(?: +(\S*))?|--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\))$`)
	// goLog captures such output before an entry of t.Log, and the entry's indent.
	goLog   = pattern.New(`^(.*?)( {4,})[^\s:]+\.go:\d+:(?: |$)`)
	goCrash = pattern.New(`^(?:panic|fatal error): |^(?:FAIL|PASS|exit status \d+)$`)
)

// goLine is what a test printed, an entry of its log, or an event.
type goLine struct {
	text.Line
	isLog       bool
	event, test string
}

func printedInGo(t *test) *checks.Quote {
	if !goTestName.Matches(t.Name) || t.previous(t.recorded, matching(goEvent)) < 0 && t.previous(t.recorded, matching(goPackageLine)) < 0 {
		return nil
	}
	at := max(0, min(t.start, t.recorded-1))
	from := t.previous(at, matching(goPackageLine))
	lines := readGoLines(t.lines[from+1 : t.next(at, matching(goPackageLine))])
	if len(t.report) == 0 { // it panicked or timed out, perhaps after logging
		t.report = goLogOf(t.Name, lines)
	}
	switch {
	case from >= 0 && strings.HasPrefix(t.lines[from].Text, "=== FAIL: "):
		return own(goPrints(lines))
	case slices.ContainsFunc(lines, func(l goLine) bool { return l.event == "RUN" }):
		return printedInVerboseGo(t.Name, lines)
	}
	// Without -v, output comes above its test's verdict, and a test that passes has none.
	top, _, _ := strings.Cut(t.Name, "/")
	if end := slices.IndexFunc(lines, func(l goLine) bool { return l.test == top }); end >= 0 {
		lines = lines[:end]
	}
	start := 0
	for i, l := range lines {
		if l.event != "" {
			start = i
		}
	}
	if t.callsParallel(top) {
		start = 0
	}
	return shared(goPrints(lines[start:]), "go test -v")
}

// readGoLines classifies a package's lines, up to a crash or its verdict.
func readGoLines(lines []text.Line) []goLine {
	var read []goLine
	logIndent := -1
	for i, l := range lines {
		if logIndent >= 0 && l.Indent >= logIndent+4 {
			read = append(read, goLine{Line: l, isLog: true})
			continue
		}
		if logIndent = -1; goCrash.Matches(l.Raw) && !slices.ContainsFunc(lines[i:], matching(goEvent)) {
			break
		}
		if m := goEvent.Find(l.Raw); m != nil {
			read = append(read, goLine{Line: rewritten(l, m[1])}, goLine{event: m[2] + m[4], test: m[3] + m[5]})
		} else if m := goLog.Find(l.Raw); m != nil {
			read, logIndent = append(read, goLine{Line: rewritten(l, m[1])}, goLine{Line: rewritten(l, l.Raw[len(m[1])+len(m[2]):]), isLog: true}), len(m[2])
		} else {
			read = append(read, goLine{Line: l})
		}
	}
	return slices.DeleteFunc(read, func(l goLine) bool { return l.event == "" && l.Text == "" })
}

func goLogOf(name string, lines []goLine) (log []text.Line) {
	current := ""
	for _, l := range lines {
		if l.event != "" {
			current = l.test
		} else if l.isLog && current == name {
			log = append(log, l.Line)
		}
	}
	return log
}

func goPrints(lines []goLine) (printed []text.Line) {
	for _, l := range lines {
		if !l.isLog {
			printed = append(printed, l.Line)
		}
	}
	return printed
}

// printedInVerboseGo includes what the test's parents printed and logged before it started. Go names the test
// of each log entry, but what is printed while parallel tests run may be from any of them.
func printedInVerboseGo(name string, lines []goLine) *checks.Quote {
	isWithin := func(inner, outer string) bool { return inner == outer || strings.HasPrefix(inner, outer+"/") }
	var printed []text.Line
	// parallel holds the tests that have resumed and not ended.
	parallel := map[string]bool{}
	current, started, running, isShared := "", false, false, false
	for _, l := range lines {
		switch l.event {
		case "":
			concurrent := false
			for other := range parallel {
				concurrent = concurrent || !isWithin(name, other) && !isWithin(other, name)
			}
			isParents := !started && current != name && isWithin(name, current)
			if isParents || !l.isLog && (current == name || running && concurrent) {
				printed, isShared = append(printed, l.Line), isShared || concurrent && !l.isLog
			}
		case "RUN", "CONT", "NAME":
			if current = l.test; l.event == "CONT" {
				parallel[l.test] = true
			}
			if l.test == name && l.event != "NAME" {
				started, running = true, true
			}
		default:
			delete(parallel, l.test)
			current, running = "", running && l.test != name
		}
	}
	if isShared {
		return shared(printed, "t.Log")
	}
	return own(printed)
}

// callsParallel reports whether a test function may run beside others.
func (t *test) callsParallel(function string) bool {
	_, body, _ := strings.Cut(t.source(t.Path), "\nfunc "+function+"(")
	body, _, _ = strings.Cut(body, "\nfunc ")
	return strings.Contains(body, ".Parallel()")
}
