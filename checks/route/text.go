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
			problems = append(problems, fmt.Sprintf("contains %q: %s", text, errorpage.Excerpt(form, strings.Index(form, text), len(text))))
		}
	}
	return problems
}

// nearestText quotes the closest partial match for a missing text.
func (v visit) nearestText(r web.Response, text string) string {
	if nearest, _ := errorpage.Nearest(r.Body, r.ContentType, text, v.target.Secrets); nearest != "" {
		return "; nearest: " + nearest
	}
	return ""
}
