package errorpage

import (
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

var (
	// Whoops and Laravel's Ignition repeat the exception in an HTML comment.
	phpComment    = lazyre.New(`(?s)\A\s*([\w\\]+): (.*?) in file (.+? on line \d+.*)`)
	exceptionName = lazyre.New(`^[\w.:\\]*\w(?:Error|Exception)\b`)
)

// readCustom reads the HTML of an error response that matches no known framework.
func (p *page) readCustom() Finding {
	if !isMarkup(p.body) {
		return p.readText(strings.NewReplacer("<br>", "\n", "&nbsp;", " ").Replace(p.text()))
	}
	if m := phpComment().FindStringSubmatch(p.comments()); m != nil {
		return p.exception(m[1], m[2], p.framesIn(m[3]))
	}
	for _, listing := range p.find("pre, textarea").EachIter() {
		if text := textOf(listing); traceAnywhere().MatchString(text) {
			return p.readText(text)
		}
	}
	if found, ok := p.readUnknownDebugPage(); ok {
		return found
	}
	return p.readGist()
}

// readGist returns the app's own text. It counts as generic, so that a cause in the log replaces it.
func (p *page) readGist() Finding {
	gist := p.gist()
	return Finding{Failure: checks.Failure{Message: gist.Text}, Generic: true, Gist: gist}
}

// readUnknownDebugPage reads the layout that debug pages share: the exception's name in a heading, its
// message in or after that heading, and stack frames below.
func (p *page) readUnknownDebugPage() (Finding, bool) {
	heading := p.find("h1, h2, h3, h4, h5, [class*=error], [class*=exception]").FilterFunction(func(i int, s *goquery.Selection) bool {
		return i < maxCandidates && s.Children().Filter("div, section, h1, h2, h3, h4, h5").Length() == 0 && exceptionName().MatchString(textOf(s))
	}).First()
	if heading.Length() == 0 {
		return Finding{}, false
	}
	text := oneLine(textOf(heading))
	name := exceptionName().FindString(text)
	message, inHeading := strings.CutPrefix(text, name+": ")
	if !inHeading {
		message = textOf(heading.Next())
	}
	body := p.firstText("body")
	frames := p.framesIn(body)
	if strings.Contains(body, "most recent call last") {
		slices.Reverse(frames)
	}
	return p.exception(name, message, frames), true
}
