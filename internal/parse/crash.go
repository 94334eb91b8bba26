package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

var (
	// logPrefix is the time and the level that a logger puts before a message.
	logPrefix = re(`^(?:\[[^\]]*\d\d:\d\d[^\]]*\] |\d{4}[-/]\d\d[-/]\d\d[ T][\d:.,]+Z? +|\d+:\d\d:\d\d(?: [AP]M)? |\[vite\] |\((?:client|ssr)\) |⨯ |[A-Z], \[.*?\] +[A-Z]+ -- \w*: |\[[0-9a-f-]{36}\] |Exception during run: |Exception in thread ".*?" |Unhandled exception\. )+`)
	// crashStart is the first line of an exception, other than one named like an error.
	crashStart = oneOf(
		`(?:PHP )?(?:Fatal error|Parse error|Warning|Notice|Deprecated): .* (?:on line |\S+:)\d+$`,
		`(?:PHP )?Fatal error: `,
		`Fatal Python error: `,
		`http: panic serving `,
		`(?:Internal server|Pre-transform) error: `,
		`==\d+== ?ERROR: `,
		`WARNING: (?:DATA RACE|ThreadSanitizer)`,
		`thread '.*' .*has overflowed its stack`,
		`terminate called `,
		`\*\* \([\w.]+\) `,
		`SIG[A-Z]+: `,
		`(?:\w+::)+\w+ \(`,
		`\w+(?:Error|Exception) \(`,
		`(?:rake|rails) aborted!`,
	)
	// afterProgress is a crash that starts on a runner's unfinished line.
	afterProgress = re(`^(?:\S+\.py\S* [.sxFE]*|[.sxFES*]+)((?:Fatal (?:Python )?error|PHP Fatal error|Traceback \().*)`)
	// crashWords are those of a first line that say nothing of the cause.
	crashWords  = re(`^(?:http: panic serving \S+ |==\d+== ?ERROR: |(?:rake|rails) aborted!$)|\s\[recovered(?:, repanicked)?\]$| (?:on address|at pc) 0x.*`)
	requestLog  = re(`^(?:Started|Completed|Processing) |\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) /\S* (?:HTTP|\d{3})`)
	stackGoesOn = re(`^(?:Caused by|Previous (?:read|write)|Goroutine \d+|goroutine \d+|panic\(|freed by|previously allocated|note: )`)
	testFrame   = re(`\.(Test[A-Z_]\w*)[.(]| in (test_\w+)$|^thread '([\w:]+)'|^(Test\S+) \(\d+\w*s\)$`)
)

// crash is an exception with its stack, as a stretch of lines.
type crash struct {
	checks.Failure
	stretch
	// stacked is set when it has frames.
	stacked bool
	// test is the test among its frames.
	test string
	// thrown is its innermost frame, which may be a library's.
	thrown place
}

// maxCrashes is how many of the last exceptions are looked at.
const maxCrashes = 50

// crashes finds the exceptions in output of any kind.
func (p *project) crashes(lines []line) []crash {
	lines = slices.Clone(lines)
	logged := make([]bool, len(lines))
	for i, l := range lines {
		if text := logPrefix.replace(l.text, ""); text != l.text {
			lines[i], logged[i] = newLine(text), true
		} else if text := afterProgress.group(l.text); text != "" {
			lines[i] = newLine(text)
		}
	}
	var found []crash
	for i, floor := 0, 0; i < len(lines); i++ {
		if startsCrash(lines[i].text) || aboveStack(lines[i:]) {
			c := crash{stretch: stretch{floor + crashHead(lines[floor:i]), i + crashLength(lines[i:], logged[i:])}}
			found, floor, i = append(found, c), c.to, c.to-1
		}
	}
	found = found[max(0, len(found)-maxCrashes):]
	for i := range found {
		c := &found[i]
		body := lines[c.from:c.to]
		for j, l := range body {
			body[j] = newLine(crashWords.replace(l.raw, ""))
		}
		a := dissect(body)
		c.Failure, c.stacked = p.failure(a), len(a.frames) > 0
		if c.stacked {
			c.thrown = p.locate(a.frames[0])
		}
		for _, l := range body {
			if name := testFrame.group(l.text); name != "main" {
				c.test = cmp.Or(c.test, name)
			}
		}
	}
	return found
}

func startsCrash(text string) bool {
	return tracebackStart.matches(text) || exception.matches(text) || crashStart.matches(text) || rubyRaise.matches(text) || rustPanic.matches(text)
}

// aboveStack reports whether the first line is an exception by what follows it:
// one of a JavaScript class of any name, or a recovered panic in the program's own words.
func aboveStack(lines []line) bool {
	next := 1
	if next < len(lines) && lines[next].text == "" {
		next++
	}
	switch {
	case lines[0].text == "" || next >= len(lines):
		return false
	case strings.HasPrefix(lines[next].text, "at "):
		return next == 1 && lines[1].indent > lines[0].indent && namedMessage.matches(lines[0].text) && isFrame(lines[1].text)
	default:
		return next+1 < len(lines) && lines[next+1].text == "runtime/debug.Stack()"
	}
}

var namedMessage = re(`^[A-Z]\w+: `)

// crashHead finds the place that Node, Next.js and Python print above a syntax error.
func crashHead(before []line) int {
	for i := len(before) - 1; i >= max(0, len(before)-5); i-- {
		pointsAtSource := slices.ContainsFunc(before[i:], func(l line) bool { return caretLine.matches(l.text) })
		if isFrame(before[i].text) && (pointsAtSource || i == len(before)-1 && before[i].indent == 0) {
			return i
		}
	}
	return len(before)
}

// maxCrashProse is how many lines an exception may say before its stack.
const maxCrashProse = 25

// crashLength counts the lines of the exception that lines start with.
func crashLength(lines []line, logged []bool) int {
	if tracebackStart.matches(lines[0].text) {
		return tracebackLength(lines, logged)
	}
	stacked, end := false, 1
	for i := 1; i < len(lines); i++ {
		l := lines[i]
		switch {
		case l.text == "":
			continue
		case logged[i] || requestLog.matches(l.text):
			return end
		case isFrame(l.text):
			stacked = true
		case startsCrash(l.text) && l.indent <= lines[0].indent && (i > 1 || !strings.HasSuffix(lines[0].text, "aborted!")):
			return end
		case stacked && l.indent <= lines[0].indent && !stackGoesOn.matches(l.text) && !goCall.matches(l.text) && !isClutter(l.text), chatter.matches(l.text):
			return end
		case !stacked && i > maxCrashProse:
			return end
		}
		end = i + 1
	}
	return end
}

func tracebackLength(lines []line, logged []bool) int {
	raised := false
	for i := 1; i < len(lines); i++ {
		switch l := lines[i]; {
		case chainPhrase.matches(l.text) || tracebackStart.matches(l.text) && !raised:
			raised = false
		case !raised:
			raised = l.text != "" && l.indent <= lines[0].indent
		case l.text == "" && i+1 < len(lines) && chainPhrase.matches(lines[i+1].text):
		case l.text == "" || logged[i] || requestLog.matches(l.text) || tracebackStart.matches(l.text):
			return i
		}
	}
	return len(lines)
}

// lastWords explains a run that stopped in a test, from what it printed.
func (p *project) lastWords(lines []line, test string) checks.Failure {
	found := slices.DeleteFunc(p.crashes(lines), func(c crash) bool { return !c.stacked && !crashStart.matches(c.Message) })
	if len(found) == 0 {
		f := checks.Failure{Name: test, Message: endedEarly, Detail: p.tail(lines, 6)}
		// A watchdog dumps a stack without an exception.
		if own := p.own(dissect(lines[max(0, len(lines)-blockTail):]).frames); len(own) > 0 {
			f.Path, f.Line = own[0].path, own[0].line
		}
		return f
	}
	c := found[len(found)-1]
	c.Name, c.Detail = cmp.Or(test, c.test), append(c.Detail, endedEarly)
	return c.Failure
}
