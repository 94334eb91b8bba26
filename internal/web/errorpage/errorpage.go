// Package errorpage reads what went wrong from the body of a response.
//
// It judges by structure. A page is an error page when it is built like one that
// a framework sends, never because of the words that it quotes.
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

// Finding is the error that a body tells of.
type Finding struct {
	checks.Failure
	// Stock is set when the body says that something failed, but not what.
	Stock bool
	// Status and Location are what the server would have sent, had it not
	// already sent a 200 and begun to stream the page.
	Status   int
	Location string
}

// Detect finds an error in a body, whatever status it came with.
func Detect(body []byte, contentType string, target checks.Target) (Finding, bool) {
	p := newPage(body, contentType, target)
	defer p.close()
	if found, ok := p.detect(); ok {
		return p.tidy(found, target.Secrets), true
	}
	return Finding{}, false
}

// Explain makes the most of a body that came with an error status.
func Explain(body []byte, contentType string, target checks.Target) Finding {
	p := newPage(body, contentType, target)
	defer p.close()
	found, ok := p.detect()
	if !ok && p.media != JSON && len(body) > maxWhole {
		p.body, p.parsed = abridged(body), nil
	}
	switch {
	case ok:
	case p.media == JSON:
		found = p.readJSON()
	case p.media == HTML && p.has(`<html id="__next_error__"`): // it has only the layout's title
		found = Finding{Failure: checks.Failure{Message: "rendering failed on the server"}, Stock: true}
	case p.media == HTML:
		found = p.readCustom()
	case p.media == Text:
		found = p.readText(p.text())
	}
	found.Stock = found.Stock || found.Path == "" && isStockPhrase(found.Message)
	return p.tidy(found, target.Secrets)
}

// page is a body being read.
type page struct {
	body  []byte
	media Media
	title string
	project
	parsed *goquery.Document
	// hasTurn is set while the page holds largePages.
	hasTurn bool
}

func newPage(body []byte, contentType string, target checks.Target) *page {
	return &page{body: body, media: mediaOf(contentType, body), title: titleOf(body), project: project{target.Root, cmp.Or(target.Dir, target.Root)}}
}

// detect runs on every healthy page, so each reader looks for a marker before it parses.
func (p *page) detect() (Finding, bool) {
	if p.media == Binary || len(p.body) == 0 {
		return Finding{}, false
	}
	for _, read := range []func() (Finding, bool){p.readNext, p.readDebugPage, p.readPHP, p.readBareTrace, p.readStock} {
		if found, ok := read(); ok {
			return found, true
		}
	}
	return Finding{}, false
}

// has is many times quicker with a marker whose first byte is rare in markup.
func (p *page) has(marker string) bool {
	return bytes.Contains(p.body, []byte(marker))
}

func (p *page) find(selector string) *goquery.Selection {
	if p.parsed == nil {
		var err error
		if p.parsed, err = goquery.NewDocumentFromReader(strings.NewReader(p.text())); err != nil {
			p.parsed = &goquery.Document{Selection: new(goquery.Selection)} // it nests too deep
		}
	}
	return p.parsed.Find(selector)
}

const (
	maxMessage = 600
	maxDetail  = 8
)

// tidy redacts before it cuts, since half a secret would not be recognised.
func (p *page) tidy(found Finding, secrets []string) Finding {
	short := func(text string) string {
		text = strings.Join(strings.Fields(p.relative(redact.String(text, secrets))), " ")
		if len(text) > maxMessage {
			text = strings.ToValidUTF8(text[:maxMessage], "") + "…"
		}
		return strings.Clone(text)
	}
	// A part of the page's text would keep all of it in memory.
	found.Path, found.Location, found.Message = strings.Clone(found.Path), strings.Clone(found.Location), short(found.Message)
	found.Detail = slices.Clone(found.Detail[:min(len(found.Detail), maxDetail)])
	for i, line := range found.Detail {
		found.Detail[i] = short(line)
	}
	return found
}
