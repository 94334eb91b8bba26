package errorpage

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

var (
	// noiseLine matches source context, documentation links, stack frames and compilers' error counts.
	noiseLine = lazyre.New(`^(?:\d+ *[|│]|[|│╭─]|https?://\S+$|at .*(?::\d+\)?|\(<anonymous>\))$|Transform failed with \d+ error|Parsing ecmascript source code failed|Require stack:$|- \S+\.[cm]?[jt]sx?$)`)
	// markedLine matches the faulty line of a source listing, such as "> 4 | oops".
	markedLine   = lazyre.New(`^>+ *\d+ *\|`)
	leadingPlace = lazyre.New(`^(?:\w*Error: )?\S+:\d+(?::\d+)?(?:$|: (?:ERROR: )?)`)
)

// exception builds a finding from an exception's name, its possibly multi-line message, and its frames.
func (p project) exception(name, message string, innermostFirst []frame) Finding {
	var f checks.Failure
	message = message[:min(len(message), largePageSize/4)] // far more than is shown
	for line := range strings.Lines(p.relative(ansi.Strip(message))) {
		line = strings.TrimSpace(line)
		if f.Message == "" && framePattern().MatchString(leadingPlace().FindString(line)) {
			line = leadingPlace().ReplaceAllString(line, "")
		}
		switch {
		case !strings.ContainsFunc(line, isAlphanumeric) || noiseLine().MatchString(line):
		case markedLine().MatchString(line):
			f.Detail = append(f.Detail, line)
		case f.Message == "":
			f.Message = line
		case strings.HasSuffix(f.Message, ":") && len(f.Message) < maxMessage:
			f.Message += " " + line
		case len(f.Detail) < maxDetail-maxCallers:
			f.Detail = append(f.Detail, line)
		}
	}
	if name = oneLine(name); name != "" && !strings.HasPrefix(f.Message, name+":") && f.Message != name {
		f.Message = strings.TrimSuffix(name+": "+f.Message, ": ")
	}
	p.setPlace(&f, innermostFirst)
	return Finding{Failure: f}
}

func isAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}
