// Package errorpage recognises error pages and extracts the error from a response body.
//
// Recognition goes by structure: a page must be built like a framework's error page. An article that
// merely quotes an error does not match.
package errorpage

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/redact"
)

// Finding is the error that a response body reports.
type Finding struct {
	checks.Failure
	// Generic is set when the body says that something failed, but not what.
	Generic bool
	// Gist is set if the message is only what the page tells its visitor.
	Gist Gist
	// Status and Location are a status or redirect that was streamed after the 200 header had been sent.
	Status   int
	Location string
}

// GenericFinding returns a Finding whose message does not name the cause.
func GenericFinding(message string) Finding {
	return Finding{Failure: checks.Failure{Message: message}, Generic: true}
}

// Detect reports whether the body is an error page, regardless of the response's status.
func Detect(body []byte, contentType string, target checks.Target) (Finding, bool) {
	p := newPage(body, contentType, target)
	defer p.close()
	if found, ok := p.detect(); ok {
		return p.sanitize(found), true
	}
	return Finding{}, false
}

// Explain extracts the best available message and place from the body of an error response.
func Explain(body []byte, contentType string, target checks.Target) Finding {
	p := newPage(body, contentType, target)
	defer p.close()
	found, ok := p.detect()
	if !ok && p.media != JSON && len(body) > largePageSize {
		p.body, p.parsed = abridge(body), nil
	}
	switch {
	case ok:
	case p.media == JSON:
		found = p.readJSON()
	case p.media == HTML && p.has(`<html id="__next_error__"`): // in Next.js 16.5, the page has only the layout's title
		found = GenericFinding("rendering failed on the server")
	case p.media == HTML:
		found = p.readCustom()
	case p.media == Text:
		found = p.readText(p.text())
	}
	found.Generic = found.Generic || found.Path == "" && isGenericPhrase(found.Message)
	return p.sanitize(found)
}

// page is a response body and its lazily parsed document.
type page struct {
	body  []byte
	media Media
	title string
	// secrets are masked in any text before it is cut.
	secrets []string
	project
	parsed *goquery.Document
	// holdsLock is set while the page holds largePageLock.
	holdsLock bool
}

func newPage(body []byte, contentType string, target checks.Target) *page {
	return &page{body: body, media: sniffMedia(contentType, body), title: titleOf(body), secrets: target.Secrets, project: project{target.Root, cmp.Or(target.Dir, target.Root)}}
}

// detect runs on every healthy page, so each reader must test for a cheap marker before it parses.
func (p *page) detect() (Finding, bool) {
	if p.media == Binary || len(p.body) == 0 {
		return Finding{}, false
	}
	for _, read := range []func() (Finding, bool){p.readNext, p.readDebugPage, p.readPHP, p.readBareTrace, p.readGeneric} {
		if found, ok := read(); ok {
			return found, true
		}
	}
	return Finding{}, false
}

// has searches the raw body. It is much faster when the marker's first byte is rare in markup.
func (p *page) has(marker string) bool {
	return bytes.Contains(p.body, []byte(marker))
}

func (p *page) find(selector string) *goquery.Selection {
	if p.parsed == nil {
		var err error
		if p.parsed, err = goquery.NewDocumentFromReader(strings.NewReader(p.text())); err != nil {
			p.parsed = &goquery.Document{Selection: new(goquery.Selection)} // the parser rejects very deep nesting
		}
	}
	return p.parsed.Find(selector)
}

const (
	maxMessage = 600
	maxDetail  = 8
)

// sanitize redacts and truncates a finding. It redacts first, because a truncated secret would not match.
func (p *page) sanitize(found Finding) Finding {
	clean := func(text string) string {
		text = oneLine(p.relative(redact.String(text, p.secrets)))
		if len(text) > maxMessage {
			text = strings.ToValidUTF8(text[:maxMessage], "") + "…"
		}
		return strings.Clone(text)
	}
	// Clone the strings, because a substring would keep the whole page in memory.
	found.Path, found.Location, found.Message = strings.Clone(found.Path), strings.Clone(found.Location), clean(found.Message)
	found.Detail = slices.Clone(found.Detail[:min(len(found.Detail), maxDetail)])
	for i, line := range found.Detail {
		found.Detail[i] = clean(line)
	}
	return found
}
