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

// Cause finds the exception or error in the output of a server or another project command.
func Cause(output string, target checks.Target) (checks.Failure, bool) {
	return parse.Cause(normalizeLog(output), parse.Options{Root: target.Root, Dir: target.Dir, Files: os.DirFS(target.Root)})
}

// A rewrite undoes part of a framework's formatting of an exception.
type rewrite struct {
	pattern func() *regexp.Regexp
	with    string
}

// dropFunctionLines removes the function names from a Go stack that prints them without arguments.
var dropFunctionLines = rewrite{lazyre.New(`(?m)^[ >-]*(?:created by )?[\w./*()\[\]-]+(?: in goroutine \d+)?\n[ \t>-]+(\S.*\.go:\d+)$`), "\t$1"}

// logFormats lists the rewrites for each framework. They apply to a log that contains the marker.
var logFormats = []struct {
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
	{"\n    at ", []rewrite{ // NestJS, and any logger that prints a time and a prefix before the exception
		{lazyre.New(`(?m)^[^\n:]{0,60}?(\d\d?:\d\d:\d\d).{0,80}? (\w*(?:Error|Exception): .*\n    at )`), "$1 $2"},
	}},
	{" [Recovery] ", []rewrite{ // Gin, which in debug mode prints the request first
		{lazyre.New(`(?m)^.* \[Recovery\] .* panic recovered:\n(?:[A-Z]+ \S+ HTTP/.*\n(?:\S.*\n)*\s*)?`), "panic: "},
		{lazyre.New(`(?m)^(\S.*:\d+) \(0x[0-9a-f]+\)\n\t.*`), "\t$1"},
	}},
	{"\n> File \"", []rewrite{ // Loguru
		{lazyre.New(`(?m)^ +[│└].*\n`), ""},
		{lazyre.New(`(?m)^> File "`), `  File "`},
	}},
	{"\n -> ", []rewrite{dropFunctionLines}}, // chi
	{"[PANIC RECOVER] ", []rewrite{ // Echo, which also prints the other goroutines
		{lazyre.New(`(?m)^.*\[PANIC RECOVER\] (.*) (goroutine \d+ \[running\]:\n(?:.+\n)+)(?:\ngoroutine .*\n(?:.+\n)+)*`), "panic: $1\n$2"},
	}},
}

func (r rewrite) apply(text string) string {
	return r.pattern().ReplaceAllString(text, r.with)
}

// normalizeLog rewrites the exceptions in a log to the format of their language's runtime.
func normalizeLog(log string) string {
	var lines strings.Builder
	for line := range strings.Lines(log) {
		if strings.HasPrefix(line, `{"`) && gjson.Valid(line) {
			line = formatJSONEntry(gjson.Parse(line)) + "\n"
		}
		lines.WriteString(line)
	}
	log = lines.String()
	for _, format := range logFormats {
		if strings.Contains(log, format.marker) {
			for _, r := range format.rewrites {
				log = r.apply(log)
			}
		}
	}
	return log
}

// formatJSONEntry converts a JSON log line to plain text, so that a key such as "error":null is not
// read as an error.
func formatJSONEntry(entry gjson.Result) string {
	first := func(paths ...string) (text string) {
		for _, path := range paths {
			text = cmp.Or(text, entry.Get(path).Str)
		}
		return text
	}
	message := strings.Trim(first("msg", "message", "event")+": "+first("error", "err", "error.message", "err.message"), ": ")
	stack := first("err.stack", "error.stack", "stack", "stacktrace", "stack_trace", "exception", "exc_info")
	const pinoErrorLevel = 50
	switch level := entry.Get("level"); {
	case strings.Contains(stack, ".go:"): // a Go stack does not include the message
		return "Error: " + message + "\n" + dropFunctionLines.apply(stack)
	case stack != "":
		return stack
	case strings.Contains(message, "\n"):
		return message
	case level.Int() >= pinoErrorLevel, slices.Contains([]string{"error", "fatal", "critical", "panic"}, strings.ToLower(first("level", "levelname", "severity"))):
		return "Error: " + message
	case level.Exists():
		return ""
	default:
		return strings.TrimSpace(entry.Raw)
	}
}
