package route

import (
	"fmt"
	"html"
	"strings"

	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/internal/web/errorpage"
)

// wrongType takes a part of the header too, such as "json".
func (v visit) wrongType(contentType string) []string {
	normal := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "")) }
	if v.ContentType == "" || strings.Contains(normal(contentType), normal(v.ContentType)) {
		return nil
	}
	return []string{fmt.Sprintf("content type is %q, want %q", contentType, v.ContentType)}
}

// wrongText finds text in HTML as it was sent and as it is shown, so that "Q&A" needs no entity.
func (v visit) wrongText(r web.Response) []string {
	if len(v.Contains)+len(v.NotContains) == 0 {
		return nil
	}
	body := string(r.Body)
	holding := func(text string) (string, bool) {
		if strings.Contains(body, text) || errorpage.MediaOf(r.ContentType) != errorpage.HTML {
			return body, strings.Contains(body, text)
		}
		unescaped := html.UnescapeString(body)
		return unescaped, strings.Contains(unescaped, text)
	}
	var problems []string
	for _, text := range v.Contains {
		if _, ok := holding(text); !ok {
			problems = append(problems, fmt.Sprintf("does not contain %q%s", text, v.instead(r, text)))
		}
	}
	for _, text := range v.NotContains {
		if form, ok := holding(text); ok {
			form = redact.String(form, v.target.Secrets)
			problems = append(problems, fmt.Sprintf("contains %q: %s", text, excerpt(form, strings.Index(form, text), len(text))))
		}
	}
	return problems
}

// instead shows what stands where the text nearly does, or else how the page begins.
func (v visit) instead(r web.Response, text string) string {
	visible := errorpage.VisibleText(r.Body, r.ContentType)
	forms := []string{visible, string(r.Body[:min(len(r.Body), maxSearched)])}
	for i := range forms {
		forms[i] = redact.String(forms[i][:min(len(forms[i]), maxSearched)], v.target.Secrets)
	}
	wanted, lowered := lower(text), []string{lower(forms[0]), lower(forms[1])}
	for length := len(text); length >= max(min(4, len(text)), len(text)/3); length -= 1 + length/8 {
		for i, form := range lowered {
			if at := indexEither(form, wanted[:length], wanted[len(text)-length:]); at >= 0 {
				return "; nearest: " + excerpt(forms[i], at, len(text))
			}
		}
	}
	if visible == "" {
		return "; it has no text"
	}
	return "; it reads: " + excerpt(forms[0], 0, 3*margin)
}

func indexEither(body, start, end string) int {
	if at := strings.Index(body, start); at >= 0 {
		return at
	}
	return strings.Index(body, end)
}

// lower keeps every byte's position, as strings.ToLower would not.
func lower(text string) string {
	lowered := []byte(text)
	for i, b := range lowered {
		if 'A' <= b && b <= 'Z' {
			lowered[i] += 'a' - 'A'
		}
	}
	return string(lowered)
}

const (
	margin      = 40
	maxSearched = 1 << 20
)

// excerpt gives a part of text that is already redacted, with a margin on each side.
func excerpt(text string, at, length int) string {
	start, end := max(0, at-margin), min(len(text), max(at, 0)+length+margin)
	part := strings.Join(strings.Fields(strings.ToValidUTF8(text[start:end], "")), " ")
	if start > 0 {
		part = "…" + part
	}
	if end < len(text) {
		part += "…"
	}
	return part
}
