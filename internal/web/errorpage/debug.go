package errorpage

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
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
	{lazyre.New(`^Error$`), "body > pre:only-child", (*page).readExpress},
	{lazyre.New(`^Error$`), `head > script:contains("new ErrorOverlay(")`, (*page).readVite},
	{lazyre.New(`Error(?::|$)`), "body > #wrapper > #stacktrace", selectors{message: "head > title", frames: "#stacktrace"}.read}, // Connect's errorhandler
	{lazyre.New(`^Error: \d{3} `), "body > h1 + p + pre", (*page).readBottle},
	{lazyre.New(`\(\d{3} [^()]+\)$`), "body > .exception-summary", selectors{ // Symfony
		name: ".exception-hierarchy abbr", message: "h1.exception-message", frames: ".trace-file-path",
	}.read},
}

func (p *page) readDebugPage() (Finding, bool) {
	title := p.title
	if p.media != HTML || !mayBeErrorTitle(title) {
		return Finding{}, false
	}
	for _, d := range debugPages {
		if d.title().MatchString(title) && p.find(d.selector).Length() > 0 {
			found := d.read(p)
			found.Generic = found.Path == "" && isGenericPhrase(found.Message)
			return found, true
		}
	}
	return Finding{}, false
}

// mayBeErrorTitle is a prefilter that avoids compiling the patterns. It must accept every title in debugPages.
func mayBeErrorTitle(title string) bool {
	return strings.HasSuffix(title, ")") || slices.ContainsFunc([]string{"Error", "Exception", " at /", "Debugger"}, func(part string) bool {
		return strings.Contains(title, part)
	})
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
	headline, _, _ := strings.Cut(message, "\n") // a syntax error has its place in the first line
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
		line, _ := strconv.Atoi(listing.AttrOr("start", ""))
		frames = append(frames, frame{textOf(item.Find("code").First()), line})
	})
	name, _, _ := strings.Cut(p.title, " at /")
	return p.exception(name, p.firstText("#summary h2"), frames)
}

func (p *page) readWerkzeug() Finding {
	// The HTML comment after the page repeats the traceback, and includes the place of a syntax error.
	frames := p.framesIn(textOf(p.find(".debugger > .traceback h4")))
	frames = append(frames, pythonFrames(p.comments())...)
	slices.Reverse(frames)
	message := p.firstText(".errormsg")
	if pythonFrame().MatchString(message) { // a syntax error: the message is in the last line
		message = message[strings.LastIndex(message, "\n")+1:]
	}
	return p.exception("", message, frames)
}

func (p *page) readBottle() Finding {
	return p.readText(textOf(p.find("body > pre").Last()))
}

func (p *page) readExpress() Finding {
	return p.readText(p.firstText("body > pre"))
}

var viteError = lazyre.New(`(?:const error = |new ErrorOverlay\()\{`)

// readVite reads the error object that the page's script passes to ErrorOverlay.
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
