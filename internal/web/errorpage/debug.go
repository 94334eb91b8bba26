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

// debugPage is the page that a framework in development shows for an exception.
type debugPage struct {
	// title spares healthy pages the parser, and skeleton is a selector that
	// tells the page from an article about it.
	title    func() *regexp.Regexp
	skeleton string
	read     func(*page) Finding
}

var atPath = lazyre.New(`^[\w:. ]+ at /`)

var debugPages = []debugPage{
	{lazyre.New(`^Action Controller: Exception caught$`), "body > header + #container", (*page).readRails},
	{atPath, "body > #summary > table.meta", (*page).readDjango},
	{atPath, "#summary ~ #traceback li.frame, #wrap > #backtrace li.frame-info", (*page).readRack},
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

// readDebugPage recognises a page by its title and its skeleton together.
func (p *page) readDebugPage() (Finding, bool) {
	title := p.title
	if p.media != HTML || !mayBeErrorTitle(title) {
		return Finding{}, false
	}
	for _, d := range debugPages {
		if d.title().MatchString(title) && p.find(d.skeleton).Length() > 0 {
			found := d.read(p)
			found.Stock = found.Path == "" && isStockPhrase(found.Message)
			return found, true
		}
	}
	return Finding{}, false
}

// mayBeErrorTitle saves compiling the patterns.
func mayBeErrorTitle(title string) bool {
	return strings.HasSuffix(title, ")") || slices.ContainsFunc([]string{"Error", "Exception", " at /", "Debugger"}, func(part string) bool {
		return strings.Contains(title, part)
	})
}

// selectors reads a page that lists its innermost frame first.
type selectors struct {
	name, message, frames string
}

func (s selectors) read(p *page) Finding {
	return p.exception(p.first(s.name), p.first(s.message), p.framesIn(textOf(p.find(s.frames))))
}

func (p *page) first(selector string) string {
	return textOf(p.find(selector).First())
}

func (p *page) readRails() Finding {
	name, action, _ := strings.Cut(oneLine(p.first("header h1")), " in ")
	message := p.first("#container > .exception-message, #container > .message, #container > h2, #container > pre")
	template := textOf(p.find(`#container > p:contains("where line")`))
	trace := p.first(`[id^="Application-Trace"]`)
	headline, _, _ := strings.Cut(message, "\n") // a syntax error's place stands here
	found := p.exception(name, message, p.framesIn(template+"\n"+headline+"\n"+trace))
	if found.Path == "" && action != "" {
		found.Detail = append(found.Detail, "in "+action)
	}
	if hint := p.first(`#container > b:contains("Did you mean") + ul > li, #container > .correction`); hint != "" {
		found.Detail = append(found.Detail, "did you mean "+hint+"?")
	}
	return found
}

// readRack serves Sinatra too, whose page descends from Rack's.
func (p *page) readRack() Finding {
	var frames []frame
	p.find("li.frame, li.frame-info").Each(func(_ int, item *goquery.Selection) {
		listing := item.AddSelection(item.Next().Filter(".code")).Find("ol.context-line, ol.context")
		line, _ := strconv.Atoi(listing.AttrOr("start", ""))
		frames = append(frames, frame{textOf(item.Find("code").First()), line})
	})
	name, _, _ := strings.Cut(p.title, " at /")
	return p.exception(name, p.first("#summary h2"), frames)
}

func (p *page) readWerkzeug() Finding {
	// The comment after the page repeats the traceback, and adds a syntax error's own place.
	frames := p.framesIn(textOf(p.find(".debugger > .traceback h4")))
	frames = append(frames, pythonFrames(p.comments())...)
	slices.Reverse(frames)
	message := p.first(".errormsg")
	if pythonFrame().MatchString(message) { // a syntax error, whose name follows its place and source
		message = message[strings.LastIndex(message, "\n")+1:]
	}
	return p.exception("", message, frames)
}

func (p *page) readBottle() Finding {
	return p.readText(textOf(p.find("body > pre").Last()))
}

func (p *page) readExpress() Finding {
	return p.readText(p.first("body > pre"))
}

var viteError = lazyre.New(`(?:const error = |new ErrorOverlay\()\{`)

// readVite reads the object that the page's script hands to the overlay.
func (p *page) readVite() Finding {
	script := p.find("head > script").Text()
	at := viteError().FindStringIndex(script)
	if at == nil {
		return Finding{Stock: true}
	}
	e := gjson.Parse(script[at[1]-1:])
	message := e.Get("message").Str
	frames := p.framesIn(message)
	file, _, _ := strings.Cut(e.Get("id").Str, "?")
	if loc := e.Get("loc"); loc.Exists() {
		frames = slices.Insert(frames, 0, frame{loc.Get("file").Str, int(loc.Get("line").Int())}, frame{file, int(loc.Get("line").Int())})
	}
	if frames = append(frames, p.framesIn(e.Get("stack").Str)...); !p.ownsAny(frames) {
		frames = []frame{{file: file}}
	}
	return p.exception("", message, frames)
}

func (p project) ownsAny(frames []frame) bool {
	return slices.ContainsFunc(frames, func(fr frame) bool {
		_, ok := p.own(fr.file)
		return ok
	})
}
