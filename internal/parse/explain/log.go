package explain

import (
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

var (
	// errorWord matches a log line that reports an error without a stack trace.
	errorWord = pattern.New(`(?i)\b(?:error|fatal|panic|exception|failed|cannot|can't|could not|unable to|refused|denied|already (?:in use|running)|EADDRINUSE|no such file|command not found)\b`)
	// notACause matches lines that any failure produces, and "0 errors".
	notACause   = pattern.New(`^Internal Server Error: /|\b(?:0|no) errors?\b|^(?:npm|make|yarn|pnpm)\b`)
	railsLogged = pattern.New(`^([A-Z][\w:]*) \((.*?)(?:\):)?$`)
	phpLogged   = pattern.New(`^PHP ([\w ]+): +(.*?)(?: in \S+(?: on line |:)\d+)?$`)
	// logTrailer matches the error properties that Node prints, and lines that repeat the place.
	logTrailer = pattern.New(`^(?:\w+: .*[,{]$|(?:path|requireStack): |'[^']*',?$|- \S+\.[cm]?js$|thrown in |\^+\):$)`)
)

// LastCrash returns the last exception in a log that has a frame in the project, or else the last of all.
func LastCrash(p *place.Project, lines []text.Line) (checks.Failure, bool) {
	found := findCrashes(p, lines)
	if len(found) == 0 {
		return checks.Failure{}, false
	}
	last := found[len(found)-1]
	for _, c := range found {
		if c.Path != "" {
			last = c
		}
	}
	return normalizeLogged(Tidy(p, last.Failure)), true
}

// LastErrorLine returns the last line of a log that sounds like an error.
func LastErrorLine(p *place.Project, lines []text.Line) (checks.Failure, bool) {
	for _, l := range slices.Backward(lines) {
		if s := text.Shorten(l.Text, MaxText); errorWord.Matches(s) && !requestLog.Matches(s) && !notACause.Matches(s) {
			return Tidy(p, Parse([]text.Line{text.NewLine(LogPrefix.Replace(s, ""))}).Failure(p)), true
		}
	}
	return checks.Failure{}, false
}

// normalizeLogged rewrites a logged exception as "Class: message", as an error page shows it.
func normalizeLogged(f checks.Failure) checks.Failure {
	f.Message = phpLogged.Replace(railsLogged.Replace(f.Message, "$1: $2"), "$1: $2")
	f.Detail = slices.DeleteFunc(f.Detail, logTrailer.Matches)
	return f
}

// serverError matches what a test sees when the handler that it called throws, such as status 500.
var serverError = pattern.New(`(?i:received|got|actual|status(?: ?code)?|assert|but was)\W{1,5}500\b|\b500 (?:!==?|to )|<500[:>]|Internal Server Error|": EOF$|socket hang up`)

// AddLoggedExceptions adds the exceptions that the project's code logged to the first failure that got a server error.
func AddLoggedExceptions(p *place.Project, failures []checks.Failure, rest, testLogs *text.Block) {
	i := slices.IndexFunc(failures, func(f checks.Failure) bool {
		return serverError.Matches(f.Message) || slices.ContainsFunc(f.Detail, serverError.Matches)
	})
	if i < 0 {
		return
	}
	var logged []string
	for _, c := range slices.Concat(findCrashes(p, rest.Lines()), findCrashes(p, testLogs.Lines())) {
		samePlace := func(f checks.Failure) bool { return f.Place() == c.Place() }
		s := text.Shorten("logged in this run: "+c.Place()+": "+normalizeLogged(c.Failure).Message, MaxText)
		if c.Line > 0 && !slices.Contains(logged, s) && !slices.ContainsFunc(failures, samePlace) {
			logged = append(logged, s)
		}
	}
	failures[i].Detail = slices.Concat(failures[i].Detail, logged[:min(len(logged), text.MaxSimilar)])
}
