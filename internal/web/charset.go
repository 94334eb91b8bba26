package web

import (
	"bytes"
	"encoding/binary"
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
	if isPlainASCII(body) {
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

// isPlainASCII is false for a NUL or an escape, as in UTF-16 and ISO-2022-JP. It tests eight bytes at a time, because it reads every page.
func isPlainASCII(text []byte) bool {
	if bytes.IndexByte(text, 0) >= 0 || bytes.IndexByte(text, ansi.ESC) >= 0 {
		return false
	}
	var bits uint64
	for ; len(text) >= 8; text = text[8:] {
		bits |= binary.LittleEndian.Uint64(text)
	}
	for _, b := range text {
		bits |= uint64(b)
	}
	return bits&0x8080808080808080 == 0
}
