package errorpage

import (
	"bytes"
	"html"
	"os"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse"
)

const traceStart = `(?:Traceback \(most recent call last\):\n +File "|(?i:panic): .*\n+goroutine \d+ \[|[\w.]*(?:Error|Exception)\b.*\n\s+at .*:\d+|Puma caught this error: |[\w\\]+: .* in \S+\.php:\d+\nStack trace:\n#0 )`

var (
	traceAtStart  = lazyre.New(`\A\s*` + traceStart)
	traceAnywhere = lazyre.New(traceStart)
	// A Go template error, which a handler appends to the partly rendered page.
	goTemplateError = lazyre.New(`(?:html/)?template: ?([^\s:]+):(\d+)(?::\d+)?: (executing .*)\s*\z`)

	railsText = lazyre.New(`\A\s*([\w:]+)(?: in \S+)?\n((?s:.*?))\n(?:Extracted source|Rails\.root: )(?s:.*?)(?:Application Trace\n((?s:.*?)))?Framework Trace`)
	// EJS and Pug put the template's place and a listing before the message.
	templateListing = lazyre.New(`\A(\w+): (.+:\d+)\n((?:.*\d\|.*\n)+\n.*)`)
)

const serverError = "Internal Server Error"

// traceSearchLimit is how many bytes at the end of a page are searched for a stack trace.
const traceSearchLimit = 32 << 10

// readBareTrace finds a stack trace that is the whole body, or that ends a partly rendered page. A
// quoted trace does not match, because it has text before it and a closing tag after it.
func (p *page) readBareTrace() (Finding, bool) {
	head := bytes.TrimPrefix(bytes.TrimSpace(p.body[:min(len(p.body), 1024)]), []byte("<pre>"))
	if !isMarkup(head) && mayHoldTrace(head) && traceAtStart().Match(head) {
		return p.readText(html.UnescapeString(strings.NewReplacer("<pre>", "", "</pre>", "").Replace(p.text()))), true
	}
	if p.media != HTML || !isMarkup(p.body) {
		return Finding{}, false
	}
	tail := p.body[max(0, len(p.body)-traceSearchLimit):]
	// A Go handler that calls http.Error after a template has failed partway appends this line.
	if bytes.HasSuffix(tail, []byte(serverError+"\n")) || bytes.HasSuffix(tail, []byte(strings.ToLower(serverError)+"\n")) {
		return GenericFinding("the page breaks off with " + serverError), true
	}
	if tail = tail[max(0, bytes.LastIndex(tail, []byte("</"))):]; !mayHoldTrace(tail) {
		return Finding{}, false
	}
	if goTemplateError().Match(tail) {
		return p.readText(string(tail)), true
	}
	if at := traceAnywhere().FindIndex(tail); at != nil && !endsInQuotation(string(tail[:at[0]])) && !bytes.Contains(tail[:at[0]], []byte("<!--")) {
		return p.readText(string(tail[at[0]:])), true
	}
	return Finding{}, false
}

var traceMarkers = []string{"Traceback (", "goroutine ", "panic: ", "  at ", "\tat ", "Puma caught", "Stack trace:", ": executing "}

func mayHoldTrace(text []byte) bool {
	return slices.ContainsFunc(traceMarkers, func(marker string) bool {
		return bytes.Contains(text, []byte(marker))
	})
}

// readText reads plain text that is already known to describe an error.
func (p *page) readText(text string) Finding {
	text = string(abridge([]byte(text)))
	if found, ok := p.readDjangoText(text); ok {
		return found
	}
	if m := railsText().FindStringSubmatch(text); m != nil {
		message := m[2]
		if _, rest, ok := strings.Cut(message, " raised:\n"); ok {
			message = rest
		}
		return p.exception(m[1], message, p.framesIn(m[2]+"\n"+m[3]))
	}
	if m := templateListing().FindStringSubmatch(text); m != nil {
		return p.exception(m[1], m[3], p.framesIn(m[2]))
	}
	if stack := phpUncaught().FindString(text); stack != "" {
		return p.exception("", strings.TrimSuffix(text, stack), p.framesIn(stack))
	}
	if m := goTemplateError().FindStringSubmatch(text); m != nil {
		return p.exception("template", m[3], []frame{{p.findFile(m[1], nil), frameOf(m).line}})
	}
	if found, ok := p.readTrace(text); ok {
		return found
	}
	return p.exception("", text, p.framesIn(text))
}

// readTrace reads a stack trace in the format of a language's runtime.
func (p *page) readTrace(text string) (Finding, bool) {
	if len(p.framesIn(text)) == 0 {
		return Finding{}, false
	}
	cause, ok := parse.Cause(text, parse.Options{Root: p.root, Dir: p.dir, Files: os.DirFS(p.root)})
	return Finding{Failure: cause}, ok && (cause.Path != "" || traceAnywhere().MatchString(text))
}
