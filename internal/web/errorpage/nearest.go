package errorpage

import (
	"strings"

	"github.com/verify/verify/internal/redact"
)

// Margin is how many bytes an excerpt shows on each side.
const Margin = 40

// Nearest quotes the closest partial match for a text in the first MiB of a body. It also returns the
// part that matched. Both are empty if there is none.
func Nearest(body []byte, contentType, wanted string, secrets []string) (excerpt, match string) {
	forms := []string{redact.String(VisibleText(body, contentType), secrets), redact.String(string(body[:min(len(body), maxVisible)]), secrets)}
	lowered := []string{lowerASCII(forms[0]), lowerASCII(forms[1])}
	wanted = lowerASCII(wanted)
	mayBeMarkup := strings.ContainsAny(wanted, `<>="/_-`)
	for length := len(wanted); length >= max(1, min(4, len(wanted)), len(wanted)/3); length -= 1 + length/8 {
		for i, form := range lowered {
			for _, part := range []string{wanted[:length], wanted[len(wanted)-length:]} {
				// Part of a word would match scripts and styles by chance.
				if at := strings.Index(form, part); at >= 0 && (i == 0 || mayBeMarkup || length == len(wanted)) {
					return Excerpt(forms[i], at, len(wanted)), forms[i][at : at+length]
				}
			}
		}
	}
	return "", ""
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

// Excerpt returns text[at:at+length] with a margin on each side. The text must already be redacted.
func Excerpt(text string, at, length int) string {
	start, end := max(0, at-Margin), min(len(text), max(at, 0)+length+Margin)
	part := oneLine(strings.ToValidUTF8(text[start:end], ""))
	if start > 0 {
		part = "…" + part
	}
	if end < len(text) {
		part += "…"
	}
	return part
}
