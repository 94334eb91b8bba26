package textfile

import "github.com/verify/verify/internal/lazyre"

var xmlEncoding = lazyre.New(`\A\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)`)

// XMLEncoding is the name of the encoding that an XML text declares, or else empty.
func XMLEncoding(text string) string {
	if declared := xmlEncoding().FindStringSubmatch(text); declared != nil {
		return declared[1]
	}
	return ""
}
