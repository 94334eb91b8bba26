package parse

import (
	"strings"

	"github.com/verify/verify/checks"
)

// surefire reads the tests of a Maven build. Its compile errors are read by diagnostics.
type surefire struct {
	runner
	// listing is set within the closing list, which is all that some settings print.
	listing bool
	told    int
}

var (
	mavenLevel     = re(`^\[(?:INFO|ERROR|WARNING|WARN)\] ?`)
	surefireTitle  = re(`^(.+?)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!$`)
	surefireTotals = re(`^Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$`)
	surefireListed = re(`^(([\w$]+)[.>]\S+?):(\d+)(?:->\S+)? (.*)`)
	// JUnit 4 names a test as method(class).
	methodFirst = re(`^(.+)\((?:\w+\.)*([A-Z][\w$]*)\)$`)
)

func (s *surefire) read(l line) bool {
	text := l.text
	logged := strings.HasPrefix(text, "[") && mavenLevel.matches(text)
	if logged {
		text = strings.TrimSpace(text[strings.IndexByte(text, ']')+1:])
	}
	switch title := surefireTitle.group(text); {
	case strings.HasPrefix(text, "Tests run: "):
		if s.close(); surefireTotals.matches(text) {
			s.count(figuresOf(text).counts())
			s.listing = false
		}
		return s.extent.from > 0
	case title != "":
		s.open(javaTestName(title))
	case logged && s.previous == "[ERROR] Crashed tests:":
		s.record(checks.Failure{Name: text, Message: "the JVM crashed, or a test called System.exit"})
		s.broken = true
	case logged && text == "Results:":
		s.close()
		s.listing, s.told = true, s.pending
	case s.listing && logged:
		s.readListed(text)
	case logged || strings.HasPrefix(text, "Running "):
		s.close()
		return false
	default:
		return s.keep(l)
	}
	return true
}

func (s *surefire) readListed(text string) {
	if m := surefireListed.find(text); m != nil && s.told == 0 {
		at := s.locate(place{path: m[2] + ".java", line: number(m[3])})
		s.record(checks.Failure{Name: m[1], Path: at.path, Line: at.line, Message: m[4]})
	}
}

func javaTestName(title string) string {
	return methodFirst.replace(title, "$2.$1")
}
