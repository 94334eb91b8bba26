package web

import (
	"slices"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"

	"github.com/verify/verify/internal/textfile"
	"github.com/verify/verify/internal/web/errorpage"
)

// toUTF8 converts a body from the charset that its byte-order mark, Content-Type or markup declares. A
// body that declares none is taken to be UTF-8.
func toUTF8(body []byte, contentType string) ([]byte, error) {
	if !slices.ContainsFunc(body, func(b byte) bool { return b == 0 || b == ansi.ESC || b >= utf8.RuneSelf }) {
		return body, nil // ASCII needs no conversion, and searching for <meta charset> is slow
	}
	if errorpage.MediaOf(contentType) == errorpage.JSON && utf8.Valid(body) {
		contentType = "application/json" // JSON has no charset parameter (RFC 8259, section 11), and fetch ignores one
	}
	from, name, certain := charset.DetermineEncoding(body, contentType)
	switch declared := textfile.XMLEncoding(string(body[:min(len(body), 200)])); {
	case declared != "" && (!certain || name == "utf-8" && !utf8.Valid(body)): // servers label any text as UTF-8
		from, name = charset.Lookup(declared)
		certain = false
	case !certain && (from == charmap.Windows1252 || contentType != "" && errorpage.MediaOf(contentType) != errorpage.HTML):
		return body, nil // Windows-1252 is x/net's default; outside HTML, a <meta> is only a quotation
	}
	// A UTF-16 declaration that was readable as ASCII must be wrong.
	if from == nil || name == "utf-8" || name == "utf-16le" && !certain {
		return body, nil
	}
	return from.NewDecoder().Bytes(body)
}
