package errorpage

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

var (
	// Source listings around the faulty line, links to manuals, frames, and a compiler's count of errors.
	padding = lazyre.New(`^(?:\d+ *[|│]|[|│╭─]|https?://\S+$|at .*(?::\d+\)?|\(<anonymous>\))$|Transform failed with \d+ error|Parsing ecmascript source code failed|Require stack:$|- \S+\.[cm]?[jt]sx?$)`)
	// The faulty line of a listing.
	marked       = lazyre.New(`^>+ *\d+ *\|`)
	leadingPlace = lazyre.New(`^(?:\w*Error: )?\S+:\d+(?::\d+)?(?:$|: (?:ERROR: )?)`)
)

// exception words a failure from an exception's name, its message of any
// number of lines, and its frames.
func (p project) exception(name, message string, innermostFirst []frame) Finding {
	var f checks.Failure
	message = message[:min(len(message), maxWhole/4)] // far more than is shown
	for line := range strings.Lines(p.relative(ansi.Strip(message))) {
		line = strings.TrimSpace(line)
		if f.Message == "" && framePattern().MatchString(leadingPlace().FindString(line)) {
			line = leadingPlace().ReplaceAllString(line, "")
		}
		switch {
		case !strings.ContainsFunc(line, isWordy) || padding().MatchString(line):
		case marked().MatchString(line):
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
	p.locate(&f, innermostFirst)
	return Finding{Failure: f}
}

func isWordy(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}
