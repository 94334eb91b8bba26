package tests

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// junitConsole reads JUnit 4's JUnitCore and the console launcher of later versions.
type junitConsole struct {
	Runner
	listing bool
	figures tally.Figures
}

var (
	junitListing = pattern.New(`^(?:Failures \(\d+\)|There (?:was|were) \d+ failures?):$`)
	junitTitle   = pattern.New(`^JUnit [\w ]+:(.+)`)
	junitPassed  = pattern.New(`^OK \((\d+) tests?\)$`)
	junitFailed  = pattern.New(`^Tests run: \d+,  Failures: \d+$`)
	junitFigure  = pattern.New(`^\[ +(\d+) (tests|containers) (\w+) +\]$`)
)

func (j *junitConsole) Read(l text.Line) bool {
	switch figure := junitFigure.Find(l.Raw); {
	case strings.HasPrefix(l.Raw, "JUnit version 4"):
		j.begin()
	case junitListing.Matches(l.Raw) && (j.startLine > 0 || l.Raw[0] == 'F'):
		j.listing = true
	case figure != nil:
		j.readFigure(text.Number(figure[1]), figure[2], figure[3])
	default:
		return (j.listing || j.startLine > 0) && j.readRun(l)
	}
	return true
}

func (j *junitConsole) readRun(l text.Line) bool {
	switch title, passed := junitTitle.Group(l.Text)+numberedTitle.Group(l.Raw), junitPassed.Group(l.Raw); {
	case title != "" && j.listing:
		j.open(javaTestName(title))
	case passed != "":
		j.Count(checks.Counts{Passed: text.Number(passed), Unit: tally.Tests})
	case junitFailed.Matches(l.Raw):
		j.Count(tally.Parse(l.Text).Counts())
	case text.HasAnyPrefix(l.Raw, "FAILURES!!!", "Test run finished"):
		j.close()
		j.listing = false
	case !text.HasAnyPrefix(l.Text, "MethodSource [", "ClassSource ["):
		return j.keep(text.NewLine(strings.Replace(l.Raw, "    => ", "", 1)))
	}
	return true
}

func (j *junitConsole) readFigure(n int, unit, word string) {
	if unit == "containers" {
		j.UncountedFailure = j.UncountedFailure || word == "failed" && n > 0
	} else if j.figures[tally.Outcome(word)] += n; word == "failed" {
		j.Count(j.figures.Counts())
		clear(j.figures)
	}
}

// surefire reads the tests of a Maven build. Package lint reads the compile errors.
type surefire struct {
	Runner
	// listing is set within the final list of failures, which is all that some configurations print.
	listing   bool
	explained int
}

var (
	mavenLevel     = pattern.New(`^\[(?:INFO|ERROR|WARNING|WARN)\] ?`)
	surefireTitle  = pattern.New(`^(.+?)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!$`)
	surefireTotals = pattern.New(`^Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$`)
	surefireListed = pattern.New(`^(([\w$]+)[.>]\S+?):(\d+)(?:->\S+)? (.*)`)
	// JUnit 4 names a test as method(class).
	methodFirst = pattern.New(`^(.+)\((?:\w+\.)*([A-Z][\w$]*)\)$`)
)

func (s *surefire) Read(l text.Line) bool {
	message := l.Text
	logged := strings.HasPrefix(message, "[") && mavenLevel.Matches(message)
	if logged {
		message = strings.TrimSpace(message[strings.IndexByte(message, ']')+1:])
	}
	switch title := surefireTitle.Group(message); {
	case strings.HasPrefix(message, "Tests run: "):
		if s.close(); surefireTotals.Matches(message) {
			s.Count(tally.Parse(message).Counts())
			s.listing = false
		}
		return s.extent.from > 0
	case title != "":
		s.open(javaTestName(title))
	case logged && s.Previous == "[ERROR] Crashed tests:":
		s.Record(checks.Failure{Name: message, Message: "the JVM crashed, or a test called System.exit"})
		s.UncountedFailure = true
	case logged && message == "Results:":
		s.close()
		s.listing, s.explained = true, s.newFailures
	case s.listing && logged:
		s.readListed(message)
	case logged || strings.HasPrefix(message, "Running "):
		s.close()
		return false
	default:
		return s.keep(l)
	}
	return true
}

func (s *surefire) readListed(entry string) {
	if m := surefireListed.Find(entry); m != nil && s.explained == 0 {
		at := s.Project.Locate(place.At(m[2]+".java", m[3]))
		s.Record(checks.Failure{Name: m[1], Path: at.Path, Line: at.Line, Message: m[4]})
	}
}

func javaTestName(title string) string {
	return methodFirst.Replace(title, "$2.$1")
}
