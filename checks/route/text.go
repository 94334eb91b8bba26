package route

import (
	"fmt"
	"html"
	"strings"

	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/internal/web/errorpage"
)

// contentTypeProblems accepts any substring of the header, such as "json".
func (v visit) contentTypeProblems(contentType string) []string {
	normalize := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "")) }
	if v.ContentType == "" || strings.Contains(normalize(contentType), normalize(v.ContentType)) {
		return nil
	}
	return []string{fmt.Sprintf("content type is %q, want %q", contentType, v.ContentType)}
}

// textProblems searches HTML both raw and unescaped, so that "Q&A" matches "Q&amp;A".
func (v visit) textProblems(r web.Response) []string {
	if len(v.Contains)+len(v.NotContains) == 0 {
		return nil
	}
	body := string(r.Body)
	search := func(text string) (string, bool) {
		if strings.Contains(body, text) || errorpage.MediaOf(r.ContentType) != errorpage.HTML {
			return body, strings.Contains(body, text)
		}
		unescaped := html.UnescapeString(body)
		return unescaped, strings.Contains(unescaped, text)
	}
	var problems []string
	for _, text := range v.Contains {
		if _, ok := search(text); !ok {
			problems = append(problems, fmt.Sprintf("does not contain %q%s", text, v.nearestText(r, text)))
		}
	}
	for _, text := range v.NotContains {
		if form, ok := search(text); ok {
			form = redact.String(form, v.target.Secrets)
			problems = append(problems, fmt.Sprintf("contains %q: %s", text, excerpt(form, strings.Index(form, text), len(text))))
		}
	}
	return problems
}

// nearestText quotes the closest partial match for a missing text, or else the start of the page.
func (v visit) nearestText(r web.Response, text string) string {
	visible := errorpage.VisibleText(r.Body, r.ContentType)
	forms := []string{visible, string(r.Body[:min(len(r.Body), maxSearched)])}
	for i := range forms {
		forms[i] = redact.String(forms[i][:min(len(forms[i]), maxSearched)], v.target.Secrets)
	}
	wanted, lowered := lowerASCII(text), []string{lowerASCII(forms[0]), lowerASCII(forms[1])}
	for length := len(text); length >= max(min(4, len(text)), len(text)/3); length -= 1 + length/8 {
		for i, form := range lowered {
			for _, part := range []string{wanted[:length], wanted[len(text)-length:]} {
				if at := strings.Index(form, part); at >= 0 {
					return "; nearest: " + excerpt(forms[i], at, len(text))
				}
			}
		}
	}
	if visible == "" {
		return "; it has no text"
	}
	return "; it reads: " + excerpt(forms[0], 0, 3*margin)
}

// lowerASCII preserves byte offsets, which strings.ToLower does not.
func lowerASCII(text string) string {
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

// excerpt returns text[at:at+length] with a margin on each side. The text must already be redacted.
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
