package errorpage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

var (
	// Whoops and Laravel's Ignition repeat the exception in a comment.
	phpComment    = lazyre.New(`(?s)\A\s*([\w\\]+): (.*?) in file (.+? on line \d+.*)`)
	exceptionName = lazyre.New(`^[\w.:\\]*\w(?:Error|Exception)\b`)
)

// readCustom reads a page of no known framework, which its status shows to be an error.
func (p *page) readCustom() Finding {
	if !isMarkup(p.body) {
		return p.readText(strings.NewReplacer("<br>", "\n", "&nbsp;", " ").Replace(p.text()))
	}
	if m := phpComment().FindStringSubmatch(p.comments()); m != nil {
		return p.exception(m[1], m[2], p.framesIn(m[3]))
	}
	for _, listing := range p.find("pre, textarea").EachIter() {
		if text := textOf(listing); holdsTrace().MatchString(text) {
			return p.readText(text)
		}
	}
	if found, ok := p.readHeadedException(); ok {
		return found
	}
	// The app's own words, which the log may improve on.
	content := p.find("body")
	content.Find("nav, footer, aside, header:has(nav)").Remove()
	if main := content.Find("main"); main.Length() > 0 {
		content = main
	}
	said := cmp.Or(textOf(content.Find("[role=alert], .error, .errorlist, .alert-danger, #error_explanation").First()), textOf(content))
	lines := slices.DeleteFunc(strings.SplitN(said, "\n", 200), func(line string) bool { return strings.TrimSpace(line) == "" })
	return Finding{Failure: checks.Failure{Message: cmp.Or(strings.Join(lines[:min(len(lines), 2)], ": "), p.title)}, Stock: true}
}

// readHeadedException reads a debug page by what they all have: the exception's
// name in a heading, its message there or next to it, and frames below.
func (p *page) readHeadedException() (Finding, bool) {
	const nearTheTop = 50 // they may nest, and each costs its whole text
	heading := p.find("h1, h2, h3, h4, h5, [class*=error], [class*=exception]").FilterFunction(func(i int, s *goquery.Selection) bool {
		return i < nearTheTop && s.Children().Filter("div, section, h1, h2, h3, h4, h5").Length() == 0 && exceptionName().MatchString(textOf(s))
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
	body := p.first("body")
	frames := p.framesIn(body)
	if strings.Contains(body, "most recent call last") {
		slices.Reverse(frames)
	}
	return p.exception(name, message, frames), true
}
