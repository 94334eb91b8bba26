package errorpage

import (
	"bytes"
	"net/http"
	"strings"
)

// Media is how a body is to be read.
type Media int

// The families of media types.
const (
	Binary Media = iota
	HTML
	JSON
	Text
)

// MediaOf goes by a Content-Type header alone.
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

// mediaOf sniffs where there is no header, as on the error pages of Vite and Puma.
func mediaOf(contentType string, body []byte) Media {
	if contentType == "" {
		contentType = http.DetectContentType(body)
	}
	return MediaOf(contentType)
}

// isMarkup tells HTML from the plain text that some servers send under its media type.
func isMarkup(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, " \t\r\n\ufeff"), []byte("<"))
}
