package web

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse"
)

// Cause finds the exception or error in what a server or a command of the project printed.
func Cause(output string, target checks.Target) (checks.Failure, bool) {
	return parse.Cause(undressed(output), parse.Options{Root: target.Root, Dir: target.Dir, Files: os.DirFS(target.Root)})
}

// A rewrite undoes a part of the dress that a framework gives an exception.
type rewrite struct {
	pattern func() *regexp.Regexp
	with    string
}

// bareCalls drops the function above each place, where it lacks the brackets of Go's own stacks.
var bareCalls = rewrite{lazyre.New(`(?m)^[ >-]*(?:created by )?[\w./*()\[\]-]+(?: in goroutine \d+)?\n[ \t>-]+(\S.*\.go:\d+)$`), "\t$1"}

// dresses apply to a log that holds their marker.
var dresses = []struct {
	marker   string
	rewrites []rewrite
}{
	{"✖ ", []rewrite{ // Nuxt
		{lazyre.New(`(?m)^ +(?:… \d+ dependency frames?|<nuxt-root> .*|(?:› )?\d* +│.*)\n`), ""},
		{lazyre.New(`✖ (\w+)(?: \[\w+\])? \(\d{3}\): `), "$1: "},
		{lazyre.New(`(?m)^( +at [^\s(]+) ([^\s(]+:\d+:\d+)$`), "$1 ($2)"},
	}},
	{"\n  Stack trace:\n", []rewrite{ // Astro
		{lazyre.New(`(?m)^ +(?:Hint:|Error reference:|\[\.\.\.\] See full stack trace .*)\n| \(The stacktrace appears .*`), ""},
		{lazyre.New(`(?m)^(\d\d:\d\d:\d\d) \[ERROR\] (?:\[?(\w*)Error[\]:] )?`), "$1 ${2}Error: "},
	}},
	{"\n    at ", []rewrite{ // NestJS, and any logger that puts a time and more before the exception
		{lazyre.New(`(?m)^[^\n:]{0,60}?(\d\d?:\d\d:\d\d).{0,80}? (\w*(?:Error|Exception): .*\n    at )`), "$1 $2"},
	}},
	{" [Recovery] ", []rewrite{ // Gin, which in debug mode puts the request first
		{lazyre.New(`(?m)^.* \[Recovery\] .* panic recovered:\n(?:[A-Z]+ \S+ HTTP/.*\n(?:\S.*\n)*\s*)?`), "panic: "},
		{lazyre.New(`(?m)^(\S.*:\d+) \(0x[0-9a-f]+\)\n\t.*`), "\t$1"},
	}},
	{"\n> File \"", []rewrite{ // Loguru
		{lazyre.New(`(?m)^ +[│└].*\n`), ""},
		{lazyre.New(`(?m)^> File "`), `  File "`},
	}},
	{"\n -> ", []rewrite{bareCalls}}, // chi
	{"[PANIC RECOVER] ", []rewrite{ // Echo, which goes on to the other goroutines
		{lazyre.New(`(?m)^.*\[PANIC RECOVER\] (.*) (goroutine \d+ \[running\]:\n(?:.+\n)+)(?:\ngoroutine .*\n(?:.+\n)+)*`), "panic: $1\n$2"},
	}},
}

func (r rewrite) apply(text string) string {
	return r.pattern().ReplaceAllString(text, r.with)
}

// undressed rewrites the exceptions in a log as their runtime would have printed them.
func undressed(log string) string {
	var lines strings.Builder
	for line := range strings.Lines(log) {
		if strings.HasPrefix(line, `{"`) && gjson.Valid(line) {
			line = loggedError(gjson.Parse(line)) + "\n"
		}
		lines.WriteString(line)
	}
	log = lines.String()
	for _, dress := range dresses {
		if strings.Contains(log, dress.marker) {
			for _, r := range dress.rewrites {
				log = r.apply(log)
			}
		}
	}
	return log
}

// loggedError reads a line of a JSON log, whose keys would otherwise pass for
// words: "error":null is no complaint.
func loggedError(entry gjson.Result) string {
	first := func(paths ...string) (text string) {
		for _, path := range paths {
			text = cmp.Or(text, entry.Get(path).Str)
		}
		return text
	}
	said := strings.Trim(first("msg", "message", "event")+": "+first("error", "err", "error.message", "err.message"), ": ")
	stack := first("err.stack", "error.stack", "stack", "stacktrace", "stack_trace", "exception", "exc_info")
	const pinoError = 50
	switch level := entry.Get("level"); {
	case strings.Contains(stack, ".go:"): // Go's stacks hold no message
		return "Error: " + said + "\n" + bareCalls.apply(stack)
	case stack != "":
		return stack
	case strings.Contains(said, "\n"):
		return said
	case level.Int() >= pinoError, slices.Contains([]string{"error", "fatal", "critical", "panic"}, strings.ToLower(first("level", "levelname", "severity"))):
		return "Error: " + said
	case level.Exists():
		return ""
	default:
		return strings.TrimSpace(entry.Raw)
	}
}
