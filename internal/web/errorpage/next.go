package errorpage

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/text"
)

// reactError is a server error as React sends it to the browser. In production only digest is set.
type reactError struct {
	digest, name, message, stack string
}

var (
	// $RX(…) aborts a Suspense boundary whose fallback has already been streamed.
	abortedBoundary = lazyre.New(`(?:^|;)\$RX\(("[^"]*"(?:,"(?:[^"\\]|\\.)*"|,null)+)\)`)
	errorRow        = lazyre.New(`(?m)^[0-9a-f]+:E(\{.*)$`)
	redirectDigest  = lazyre.New(`^NEXT_REDIRECT;\w+;(.*?)(?:;(?:(3\d\d)|true|false);?)?$`)
	// These digests are not errors. They tell React to render in the browser.
	bailoutDigests = []string{"", "BAILOUT_TO_CLIENT_SIDE_RENDERING", "NEXT_DYNAMIC_NO_SSR_CODE", "DYNAMIC_SERVER_USAGE", "NEXT_PRERENDER_INTERRUPTED", "HANGING_PROMISE_REJECTION"}
)

const clientFallbackPrefix = "Switched to client rendering because the server rendering errored:\n\n"

// readNext reads the errors of Next.js 16.5, and of any server that streams React.
func (p *page) readNext() (Finding, bool) {
	if p.media != HTML {
		return Finding{}, false
	}
	if p.has("__NEXT_DATA__") && p.has(`"page":"/_error"`) {
		if found, ok := p.readNextData(); ok {
			return found, true
		}
	}
	if !p.has("$RX(") && !p.has("$!-->") && !p.has("__next_error__") {
		return Finding{}, false
	}
	for _, e := range p.reactErrors() {
		if !slices.Contains(bailoutDigests, e.digest) {
			return p.nextFinding(e), true
		}
	}
	return Finding{}, false
}

// readNextData reads the Pages Router's error page, which Next.js also uses for compile errors.
func (p *page) readNextData() (Finding, bool) {
	data := gjson.Parse(p.find("script#__NEXT_DATA__").Text())
	if data.Get("page").Str != "/_error" {
		return Finding{}, false
	}
	message := data.Get("err.message").Str
	if !data.Get("err.stack").Exists() {
		return GenericFinding(cmp.Or(p.title, message)), true
	}
	frames := p.framesIn(message)
	if len(frames) > 0 { // a compile error, whose message includes its kind
		return p.exception("", message, frames[:1]), true
	}
	return p.exception(data.Get("err.name").Str, message, p.sourceFrames(data.Get("err.stack").Str)), true
}

func (p *page) reactErrors() []reactError {
	var all []reactError
	p.find("template[data-dgst], template[data-next-error-digest], script").Each(func(_ int, s *goquery.Selection) {
		if s.Is("template") {
			attribute := func(react, next string) string { return s.AttrOr(react, s.AttrOr("data-next-error-"+next, "")) }
			all = append(all, reactError{digest: attribute("data-dgst", "digest"), message: attribute("data-msg", "message"), stack: attribute("data-stck", "stack")})
			return
		}
		for _, m := range abortedBoundary().FindAllStringSubmatch(s.Text(), -1) {
			args := gjson.Parse("[" + m[1] + "]")
			all = append(all, reactError{digest: args.Get("1").Str, message: args.Get("2").Str, stack: args.Get("3").Str})
		}
	})
	if p.find("html#__next_error__").Length() > 0 { // on other pages, an error boundary may have handled them
		all = append(all, p.payloadErrors()...)
	}
	return all
}

// payloadErrors reads the error rows of the React Server Components payload.
func (p *page) payloadErrors() []reactError {
	var payload strings.Builder
	p.find("script").Each(func(_ int, s *goquery.Selection) {
		if pushed, ok := strings.CutPrefix(s.Text(), "self.__next_f.push("); ok {
			payload.WriteString(gjson.Get(pushed, "1").Str)
		}
	})
	var all []reactError
	for _, m := range errorRow().FindAllStringSubmatch(payload.String(), -1) {
		row := gjson.Parse(m[1])
		e := reactError{digest: row.Get("digest").Str, name: row.Get("name").Str, message: row.Get("message").Str}
		for _, call := range row.Get("stack").Array() {
			e.stack += "at (" + call.Get("1").Str + ":" + call.Get("2").Raw + ":" + call.Get("3").Raw + ")\n"
		}
		all = append(all, e)
	}
	return all
}

func (p *page) nextFinding(e reactError) Finding {
	if m := redirectDigest().FindStringSubmatch(e.digest); m != nil {
		return Finding{Failure: checks.Failure{Message: "the page redirects to " + m[1]}, Status: text.Number(cmp.Or(m[2], "307")), Location: m[1]}
	}
	if code, ok := strings.CutPrefix(e.digest, "NEXT_HTTP_ERROR_FALLBACK;"); ok || e.digest == "NEXT_NOT_FOUND" {
		status := cmp.Or(text.Number(code), http.StatusNotFound)
		found := p.exception("", "the page renders "+strconv.Itoa(status)+" "+http.StatusText(status), p.sourceFrames(e.stack))
		found.Status = status
		return found
	}
	if e.message == "" {
		return GenericFinding("rendering failed on the server (digest " + e.digest + ")")
	}
	stack := strings.TrimPrefix(e.stack, clientFallbackPrefix)
	if name, _, ok := strings.Cut(stack, ": "); e.name == "" && ok && !strings.ContainsAny(name, " \n") {
		e.name = name
	}
	return p.exception(e.name, strings.TrimPrefix(e.message, clientFallbackPrefix), p.sourceFrames(stack))
}
