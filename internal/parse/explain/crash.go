package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

var (
	// LogPrefix matches the timestamp and level that a logger puts before a message.
	LogPrefix = pattern.New(`^(?:\[[^\]]*\d\d:\d\d[^\]]*\] |\d{4}[-/]\d\d[-/]\d\d[ T][\d:.,]+Z? +(?:[A-Z+\d-]{3,5} \[\d+\] )?|\d+:\d\d:\d\d(?: [AP]M)? |\[vite\] |\((?:client|ssr)\) |⨯ |[A-Z], \[.*?\] +[A-Z]+ -- \w*: |\[[0-9a-f-]{36}\] |Exception during run: |Exception in thread ".*?" |Unhandled exception\. )+`)
	// crashStart matches the first line of a crash that Exception does not recognise.
	crashStart = pattern.OneOf(
		`(?:PHP )?(?:Fatal error|Parse error|Warning|Notice|Deprecated): .* (?:on line |\S+:)\d+$`,
		`(?:PHP )?Fatal error: `,
		`Fatal Python error: `,                      // faulthandler
		`http: panic serving `,                      // Go's net/http
		`(?:Internal server|Pre-transform) error: `, // Vite
		`==\d+== ?ERROR: `,                          // sanitizers
		`WARNING: (?:DATA RACE|ThreadSanitizer)`,
		`thread '.*' .*has overflowed its stack`, // Rust
		`terminate called `,                      // libstdc++
		`\*\* \([\w.]+\) `,                       // Elixir
		`SIG[A-Z]+: `,                            // Go
		`(?:\w+::)+\w+ \(`,                       // Rails' log: ActiveRecord::RecordNotFound (
		`\w+(?:Error|Exception) \(`,              // Rails' log: NoMethodError (
		`(?:rake|rails) aborted!`,
	)
	// afterProgress captures a crash that starts on a runner's line of progress dots.
	afterProgress = pattern.New(`^(?:\S+\.py\S* [.sxFE]*|[.sxFES*]+)((?:Fatal (?:Python )?error|PHP Fatal error|Traceback \().*)`)
	// crashNoise matches the parts of a crash's first line that say nothing about the cause.
	crashNoise        = pattern.New(`^(?:http: panic serving \S+ |==\d+== ?ERROR: |(?:rake|rails) aborted!$)|\s\[recovered(?:, repanicked)?\]$| (?:on address|at pc) 0x.*`)
	requestLog        = pattern.New(`^(?:Started|Completed|Processing) |\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) /\S* (?:HTTP|\d{3})`)
	stackContinuation = pattern.New(`^(?:Caused by|Previous (?:read|write)|Goroutine \d+|goroutine \d+|panic\(|freed by|previously allocated|note: )`)
	testFrame         = pattern.New(`\.(Test[A-Z_]\w*)[.(]| in (test_\w+)$|^thread '([\w:]+)'|^(Test\S+) \(\d+\w*s\)$`)
)

// crash is an exception that was found in lines[from:to].
type crash struct {
	checks.Failure
	from, to int
	hasStack bool
	// test is the name of a test that appears in the stack.
	test string
	// innermost is the frame that threw, which may be in a library.
	innermost place.Place
}

const maxCrashes = 50

func findCrashes(p *place.Project, lines []text.Line) []crash {
	lines = slices.Clone(lines)
	logged := make([]bool, len(lines))
	for i, l := range lines {
		if s := LogPrefix.Replace(l.Text, ""); s != l.Text {
			lines[i], logged[i] = text.NewLine(s), true
		} else if s := afterProgress.Group(l.Text); s != "" {
			lines[i] = text.NewLine(s)
		}
	}
	var found []crash
	for i, previousEnd := 0, 0; i < len(lines); i++ {
		if startsCrash(lines[i].Text) || precedesStack(lines[i:]) {
			c := crash{from: previousEnd + headerStart(lines[previousEnd:i], lines[i].Indent), to: i + crashLength(lines[i:], logged[i:])}
			found, previousEnd, i = append(found, c), c.to, c.to-1
		}
	}
	found = found[max(0, len(found)-maxCrashes):]
	for i := range found {
		c := &found[i]
		body := lines[c.from:c.to]
		for j, l := range body {
			body[j] = text.NewLine(crashNoise.Replace(l.Raw, ""))
		}
		parsed := Parse(body)
		c.Failure, c.hasStack = parsed.Failure(p), len(parsed.Frames) > 0
		if c.hasStack {
			c.innermost = p.Locate(parsed.Frames[0])
		}
		for _, l := range body {
			if name := testFrame.Group(l.Text); name != "main" {
				c.test = cmp.Or(c.test, name)
			}
		}
	}
	return found
}

func startsCrash(s string) bool {
	return tracebackStart.Matches(s) || Exception.Matches(s) || crashStart.Matches(s) || rubyRaise.Matches(s) || rustPanic.Matches(s)
}

// precedesStack reports whether a stack trace follows the first line. That identifies a JavaScript error
// of a custom class, and a recovered Go panic that the program logged itself.
func precedesStack(lines []text.Line) bool {
	next := 1
	if next < len(lines) && lines[next].Text == "" {
		next++
	}
	switch {
	case lines[0].Text == "" || next >= len(lines):
		return false
	case strings.HasPrefix(lines[next].Text, "at "):
		return next == 1 && lines[1].Indent > lines[0].Indent && namedMessage.Matches(lines[0].Text) && place.IsFrame(lines[1].Text)
	default:
		return next+1 < len(lines) && lines[next+1].Text == "runtime/debug.Stack()"
	}
}

var namedMessage = pattern.New(`^[A-Z]\w+: `)

// headerStart returns the index of the place that Node, Next.js and Python print above a syntax error, or len(before).
func headerStart(before []text.Line, indent int) int {
	for i := len(before) - 1; i >= max(0, len(before)-5); i-- {
		pointsAtSource := slices.ContainsFunc(before[i:], func(l text.Line) bool { return CaretLine.Matches(l.Text) })
		// At the end of a file there is no source to quote.
		isLast := !slices.ContainsFunc(before[i+1:], func(l text.Line) bool { return l.Text != "" })
		if place.IsFrame(before[i].Text) && (pointsAtSource || isLast && before[i].Indent <= indent) {
			return i
		}
	}
	return len(before)
}

// maxMessageLines is how many lines an exception may have before its stack trace.
const maxMessageLines = 25

// crashLength returns the length of the exception that starts at lines[0]. logged marks lines that had a LogPrefix.
func crashLength(lines []text.Line, logged []bool) int {
	if tracebackStart.Matches(lines[0].Text) {
		return tracebackLength(lines, logged)
	}
	hasStack, end := false, 1
	for i := 1; i < len(lines); i++ {
		l := lines[i]
		switch {
		case l.Text == "":
			continue
		case logged[i] || requestLog.Matches(l.Text):
			return end
		case place.IsFrame(l.Text):
			hasStack = true
		case startsCrash(l.Text) && l.Indent <= lines[0].Indent && (i > 1 || !strings.HasSuffix(lines[0].Text, "aborted!")):
			return end
		case hasStack && l.Indent <= lines[0].Indent && !stackContinuation.Matches(l.Text) && !goCall.Matches(l.Text) && !isDecoration(l.Text), Noise.Matches(l.Text):
			return end
		case !hasStack && i > maxMessageLines:
			return end
		}
		end = i + 1
	}
	return end
}

func tracebackLength(lines []text.Line, logged []bool) int {
	raised := false
	for i := 1; i < len(lines); i++ {
		switch l := lines[i]; {
		case ChainedException.Matches(l.Text) || tracebackStart.Matches(l.Text) && !raised:
			raised = false
		case !raised:
			raised = l.Text != "" && l.Indent <= lines[0].Indent
		case l.Text == "" && i+1 < len(lines) && ChainedException.Matches(lines[i+1].Text):
		case l.Text == "" || logged[i] || requestLog.Matches(l.Text) || tracebackStart.Matches(l.Text):
			return i
		}
	}
	return len(lines)
}

// Abort explains a run that ended during a test, by its last crash or else its last lines.
func Abort(p *place.Project, lines []text.Line, test string) checks.Failure {
	found := slices.DeleteFunc(findCrashes(p, lines), func(c crash) bool { return !c.hasStack && !crashStart.Matches(c.Message) })
	if len(found) == 0 {
		f := checks.Failure{Name: test, Message: EndedEarly, Detail: Tail(p, lines, 6)}
		// A timeout handler may print a stack trace without an exception.
		if own := p.Own(Parse(lines[max(0, len(lines)-text.BlockTail):]).Frames...); len(own) > 0 {
			f.Path, f.Line = own[0].Path, own[0].Line
		}
		return f
	}
	c := found[len(found)-1]
	c.Name, c.Detail = cmp.Or(test, c.test), append(c.Detail, EndedEarly)
	return c.Failure
}

// EndedEarly is the message for a run that stopped before printing its counts.
const EndedEarly = "the run ended before its summary"

// FatalCrash finds an exception with a stack trace, provided that it is the main failure in the lines.
func FatalCrash(p *place.Project, lines []text.Line) (checks.Failure, bool) {
	found := slices.DeleteFunc(findCrashes(p, lines), func(c crash) bool { return !c.hasStack })
	if len(found) == 0 {
		return checks.Failure{}, false
	}
	c := found[len(found)-1]
	if slices.ContainsFunc(found, func(other crash) bool { return other.Message != c.Message }) {
		return checks.Failure{}, false
	}
	var others []string
	for _, l := range slices.Concat(lines[:found[0].from], lines[c.to:]) {
		s, score := scoreLine(p, text.Shorten(l.Text, ExcerptWidth))
		if labelledValue.Matches(s) || strings.HasPrefix(s, "SUMMARY: ") {
			return checks.Failure{}, false // an assertion failed as well, or a sanitizer has more stacks to show
		}
		isSimilar := func(other string) bool { return groupKey(other) == groupKey(s) }
		if score == ScoreError && len(others) <= text.MaxSimilar && !strings.Contains(s, c.Message) && !slices.ContainsFunc(others, isSimilar) {
			others = append(others, s)
		}
	}
	if c.Path == "" && place.DependencyDir.Matches(c.innermost.Path) {
		c.Detail = append(c.Detail, "in "+c.innermost.String())
	}
	c.Name, c.Detail = c.test, append(c.Detail, others...)
	return c.Failure, len(others) <= text.MaxSimilar
}
