package errorpage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/PuerkitoBio/goquery"

	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/redact"
)

// Gist is what a page tells its visitor, on one short line without secrets.
type Gist struct {
	Text string
	// IsAlert is set if Text holds the page's alerts or field errors, rather than its heading and main text.
	IsAlert bool
}

// Style sheets are not read, so these selectors go by the class names of common frameworks.
const (
	hiddenParts = `[hidden], [aria-hidden=true], dialog:not([open]), noscript, template, .d-none:not([class*="-block"]):not([class*="-flex"]), ` +
		`.hidden:not([class*=":block"]):not([class*=":flex"]), .is-hidden, .sr-only, .visually-hidden, .modal:not(.show), ` +
		`[style*="display:none"], [style*="display: none"], [style*="visibility:hidden"], [style*="visibility: hidden"]`
	// Bootstrap shows the feedback for a field only once that is marked as invalid.
	unusedFeedback = `.invalid-feedback:not(.d-block):not([role=alert]):not(.is-invalid ~ *):not(.was-validated *)`
	alertParts     = `[role=alert]:not(.alert-info), .alert:not(.alert-info), #alert, .flash, .flashes, #flash, [class^=flash-], .messagelist, ul.messages, ` +
		`.error, .errors, #error, .errorlist, .errornote, #error_explanation, .error-message, .field-error, .form-error, .invalid-feedback, ` +
		`.has-error .help-block, .notification.is-danger, .help.is-danger, .validation-summary-errors, ` +
		`form .text-danger, form [class*=text-red-], form [style*="color: red"]`
	noticeParts = `[role=status], .alert-info, .notice, #notice`
	navigation  = `nav, [role=navigation], [role=banner], header:has(nav), #header, footer, aside, .navbar, .breadcrumbs, a[href^="#"]:not(h1 *)`
	fields      = `input:not([type=hidden]):not([type=submit]), select, textarea`
	// The text of a form's controls is the same whatever happened, or is what the visitor typed.
	controls = `button, label, select, textarea`
)

const (
	maxVisible = 1 << 20
	gistWidth  = 200
	maxAlerts  = 4
	// maxCandidates limits the elements examined, because they may nest and each costs reading its whole text.
	maxCandidates = 50
)

// GistOf returns what the first MiB of a body tells a visitor.
func GistOf(body []byte, contentType string, secrets []string) Gist {
	p := &page{body: body[:min(len(body), maxVisible)], media: sniffMedia(contentType, body), title: titleOf(body), secrets: secrets}
	defer p.close()
	switch p.media {
	case HTML:
		return p.gist()
	case Binary:
		return Gist{}
	default:
		return Gist{Text: p.shorten(p.text())}
	}
}

// VisibleText returns the text that a user would see in the first MiB of a body, on one line.
func VisibleText(body []byte, contentType string) string {
	p := &page{body: body[:min(len(body), maxVisible)]}
	defer p.close()
	switch sniffMedia(contentType, body) {
	case HTML:
		return oneLine(textOf(p.visibleBody()))
	case Binary:
		return ""
	default:
		return oneLine(p.text())
	}
}

// Content returns the first MiB of a text as it is. Of a page, it returns a line with the title and one with
// the visible text outside its navigation.
func Content(body []byte, contentType string) (content string, isText bool) {
	p := &page{body: body[:min(len(body), maxVisible)]}
	defer p.close()
	switch media := sniffMedia(contentType, body); {
	case media == HTML:
		visible := p.visibleBody()
		visible.Find(navigation).Remove()
		if content = oneLine(textOf(visible)); content != "" && titleOf(body) != "" {
			content = "title: " + strconv.Quote(titleOf(body)) + "\n" + content
		}
		return content, true
	case media == Binary && sniffMedia("", body) == Binary:
		return "", false
	default:
		return strings.TrimSpace(string(p.body)), true
	}
}

// visibleBody removes the hidden elements from the document.
func (p *page) visibleBody() *goquery.Selection {
	body := p.find("body")
	body.Find(hiddenParts + ", " + unusedFeedback).Remove()
	return body
}

// gist removes parts of the document, so nothing else can be read afterwards.
func (p *page) gist() Gist {
	body := p.visibleBody()
	body.Find("button").Remove()
	if alerts := alertsIn(body); len(alerts) > 0 {
		return Gist{p.shorten(joinPhrases(alerts)), true}
	}
	notice := body.Find(noticeParts).First().Remove()
	body.Find(navigation + ", " + controls).Remove()
	return Gist{Text: p.shorten(text.Join("; ", phrase(notice), p.mainText(body)))}
}

// alertsIn lists a page's alerts and the errors of its fields, in the page's order.
func alertsIn(body *goquery.Selection) (alerts []string) {
	add := func(field, message string) {
		if strings.ContainsFunc(message, unicode.IsLetter) && !slices.ContainsFunc(alerts, func(known string) bool {
			return strings.Contains(known, message) && (field == "" || strings.HasPrefix(known, field+": ") || known == message)
		}) {
			alerts = append(alerts, text.Join(": ", field, message))
		}
	}
	for _, alert := range firstFew(body.Find(alertParts)).EachIter() {
		// Frameworks also put these classes on a field's row, or on the whole page.
		if alert.Find(fields+", h1").Length() == 0 && !alert.Is("label[for]:not(.error), textarea, select") {
			add(fieldName(fieldOf(alert)), phrase(alert))
		}
	}
	if len(alerts) > 0 {
		return alerts[:min(len(alerts), maxAlerts)]
	}
	for _, field := range firstFew(body.Find("[aria-invalid=true], .is-invalid").Filter(fields)).EachIter() {
		ids := strings.Fields(field.AttrOr("aria-errormessage", field.AttrOr("aria-describedby", "")))
		message := phrase(body.Find("[id]").FilterFunction(func(_ int, s *goquery.Selection) bool { return slices.Contains(ids, s.AttrOr("id", "")) }))
		add(fieldName(field), cmp.Or(message, "invalid"))
	}
	return alerts[:min(len(alerts), maxAlerts)]
}

func firstFew(s *goquery.Selection) *goquery.Selection {
	return s.Slice(0, min(s.Length(), maxCandidates))
}

// fieldOf returns the field that an error belongs to: the only one in its row, or the one after Django's list.
func fieldOf(alert *goquery.Selection) *goquery.Selection {
	if row := alert.Parent(); row.Is("form *") && row.Find(fields).Length() == 1 {
		return row.Find(fields)
	}
	return alert.Filter(".errorlist:not(.nonfield)").Next().Find(fields)
}

func fieldName(field *goquery.Selection) string {
	if field.Length() != 1 {
		return ""
	}
	return field.AttrOr("name", field.AttrOr("id", ""))
}

// mainText returns the heading, or else the title, and the text below it.
func (p *page) mainText(body *goquery.Selection) string {
	for _, selector := range []string{"main, [role=main]", "#content, #main"} {
		if main := body.Find(selector).First(); textOf(main) != "" {
			body = main
			break
		}
	}
	heading, lines := oneLine(textOf(body.Find("h1, h2").First())), linesOf(body)
	if at := slices.Index(lines, heading); at >= 0 {
		lines = lines[at+1:]
	} else if heading == "" && !slices.Contains(lines, p.title) {
		heading = p.title
	}
	return text.Join(": ", heading, strings.Join(lines, " "))
}

func phrase(s *goquery.Selection) string {
	return joinPhrases(linesOf(s))
}

// joinPhrases puts a semicolon after those without punctuation, as in "2 errors: Name is blank; Price is no number".
func joinPhrases(phrases []string) string {
	return strings.NewReplacer(":; ", ": ", ".; ", ". ").Replace(strings.Join(phrases, "; "))
}

// linesOf returns the text of each block element. A line break in the source is only a space.
func linesOf(s *goquery.Selection) (lines []string) {
	for line := range strings.SplitSeq(joinText(s, "\x00"), "\x00") {
		if line = oneLine(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// shorten redacts first, because a truncated secret would not match. It cuts between words, because the
// caller may know further secrets.
func (p *page) shorten(s string) string {
	if s = oneLine(redact.String(s, p.secrets)); len(s) <= gistWidth {
		return s
	}
	end := strings.LastIndexByte(s[:gistWidth], ' ')
	if end < gistWidth/2 {
		end = gistWidth
	}
	return strings.ToValidUTF8(s[:end], "") + text.Ellipsis
}
