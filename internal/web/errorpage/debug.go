package errorpage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/text"
)

// debugPage describes the page that a framework shows for an exception in development mode.
type debugPage struct {
	// title is tested first, so that healthy pages are never parsed. selector must then match too, which
	// excludes an article with the same title.
	title    func() *regexp.Regexp
	selector string
	read     func(*page) Finding
}

var errorAtPathTitle = lazyre.New(`^[\w:. ]+ at /`)

var debugPages = []debugPage{
	{lazyre.New(`^Action Controller: Exception caught$`), "body > header + #container", (*page).readRails},
	{errorAtPathTitle, "body > #summary > table.meta", (*page).readDjango},
	{errorAtPathTitle, "#summary ~ #traceback li.frame, #wrap > #backtrace li.frame-info", (*page).readRack},
	{lazyre.New(`// Werkzeug Debugger$`), "body > .debugger > .traceback", (*page).readWerkzeug},
	{lazyre.New(`^Starlette Debugger$`), "body > .traceback-container", selectors{message: "body > h2", frames: ".frame-title"}.read},
	{lazyre.New(`^Error$`), "body > pre:only-child", (*page).readLastListing},
	{lazyre.New(`^Error$`), `head > script:contains("new ErrorOverlay(")`, (*page).readVite},
	{lazyre.New(`Error(?::|$)`), "body > #wrapper > #stacktrace", selectors{message: "head > title", frames: "#stacktrace"}.read}, // Connect's errorhandler
	{lazyre.New(`^Error: \d{3} `), "body > h1 + p + pre", (*page).readLastListing},
	{lazyre.New(`\(\d{3} [^()]+\)$`), "body > .exception-summary", selectors{ // Symfony
		name: ".exception-hierarchy abbr", message: "h1.exception-message", frames: ".trace-file-path",
	}.read},
}

func (p *page) readDebugPage() (Finding, bool) {
	if p.media != HTML || !mayBeErrorTitle(p.title) {
		return Finding{}, false
	}
	for _, d := range debugPages {
		if d.title().MatchString(p.title) && p.find(d.selector).Length() > 0 {
			found := d.read(p)
			found.Generic = found.Path == "" && isGenericPhrase(found.Message)
			return found, true
		}
	}
	return Finding{}, false
}

// mayBeErrorTitle is a prefilter that avoids compiling the patterns. It must accept every title in debugPages.
func mayBeErrorTitle(title string) bool {
	return strings.HasSuffix(title, ")") || text.ContainsAny(title, "Error", "Exception", " at /", "Debugger")
}

// selectors locates the parts of a page that lists its innermost stack frame first.
type selectors struct {
	name, message, frames string
}

func (s selectors) read(p *page) Finding {
	return p.exception(p.firstText(s.name), p.firstText(s.message), p.framesIn(textOf(p.find(s.frames))))
}

func (p *page) firstText(selector string) string {
	return textOf(p.find(selector).First())
}

func (p *page) readRails() Finding {
	name, action, _ := strings.Cut(oneLine(p.firstText("header h1")), " in ")
	message := p.firstText("#container > .exception-message, #container > .message, #container > h2, #container > pre")
	template := textOf(p.find(`#container > p:contains("where line")`))
	trace := p.firstText(`[id^="Application-Trace"]`)
	headline, _, _ := strings.Cut(message, "\n") // Rails 6.1 puts a syntax error's place in the first line
	found := p.exception(name, message, p.framesIn(template+"\n"+headline+"\n"+trace))
	if found.Path == "" && action != "" {
		found.Detail = append(found.Detail, "in "+action)
	}
	if hint := p.firstText(`#container > b:contains("Did you mean") + ul > li, #container > .correction`); hint != "" {
		found.Detail = append(found.Detail, "did you mean "+hint+"?")
	}
	return found
}

// readRack also reads Sinatra's page, which is derived from Rack's.
func (p *page) readRack() Finding {
	var frames []frame
	p.find("li.frame, li.frame-info").Each(func(_ int, item *goquery.Selection) {
		listing := item.AddSelection(item.Next().Filter(".code")).Find("ol.context-line, ol.context")
		frames = append(frames, frame{textOf(item.Find("code").First()), text.Number(listing.AttrOr("start", ""))})
	})
	name, _, _ := strings.Cut(p.title, " at /")
	return p.exception(name, p.firstText("#summary h2"), frames)
}

func (p *page) readWerkzeug() Finding {
	// Werkzeug 2.2 repeats the traceback in an HTML comment after the page, with the place of a syntax error.
	frames := p.framesIn(textOf(p.find(".debugger > .traceback h4")))
	frames = append(frames, pythonFrames(p.comments())...)
	slices.Reverse(frames)
	message := p.firstText(".errormsg")
	if pythonFrame().MatchString(message) { // a syntax error: the message is in the last line
		message = message[strings.LastIndex(message, "\n")+1:]
	}
	return p.exception("", message, frames)
}

// readLastListing reads the pages of Express 5.3 and Bottle, which end with the stack trace.
func (p *page) readLastListing() Finding {
	return p.readText(textOf(p.find("body > pre").Last()))
}

var viteError = lazyre.New(`(?:const error = |new ErrorOverlay\()\{`)

// readVite reads the error object that the script in Vite 8.4's page passes to ErrorOverlay.
func (p *page) readVite() Finding {
	script := p.find("head > script").Text()
	at := viteError().FindStringIndex(script)
	if at == nil {
		return Finding{Generic: true}
	}
	e := gjson.Parse(script[at[1]-1:])
	message := e.Get("message").Str
	frames := p.framesIn(message)
	file, _, _ := strings.Cut(e.Get("id").Str, "?")
	if loc := e.Get("loc"); loc.Exists() {
		frames = slices.Insert(frames, 0, frame{loc.Get("file").Str, int(loc.Get("line").Int())}, frame{file, int(loc.Get("line").Int())})
	}
	if frames = append(frames, p.framesIn(e.Get("stack").Str)...); !p.hasProjectFrame(frames) {
		frames = []frame{{file: file}}
	}
	return p.exception("", message, frames)
}

func (p project) hasProjectFrame(frames []frame) bool {
	return slices.ContainsFunc(frames, func(fr frame) bool {
		_, ok := p.projectPath(fr.file)
		return ok
	})
}
