package errorpage

import (
	"bytes"
	"net/http"
	"strings"
)

// Media is a family of media types that are read the same way.
type Media int

// The values of Media.
const (
	Binary Media = iota
	HTML
	JSON
	Text
)

// MediaOf classifies a Content-Type header.
func MediaOf(contentType string) Media {
	name, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	switch name = strings.TrimSpace(name); {
	case name == "text/html", name == "application/xhtml+xml":
		return HTML
	case name == "application/json", name == "text/json", strings.HasSuffix(name, "+json"):
		return JSON
	case strings.HasPrefix(name, "text/"), strings.HasSuffix(name, "xml"), strings.HasSuffix(name, "javascript"):
		return Text
	default:
		return Binary
	}
}

// sniffMedia is MediaOf, but looks at the body if there is no header, as on the error pages of Vite 8.4 and Puma.
func sniffMedia(contentType string, body []byte) Media {
	if contentType == "" {
		contentType = http.DetectContentType(body)
	}
	return MediaOf(contentType)
}

// isMarkup distinguishes HTML from the plain text that some servers send as text/html.
func isMarkup(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, " \t\r\n\ufeff"), []byte("<"))
}
