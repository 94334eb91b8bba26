package textfile

import "github.com/verify/verify/internal/lazyre"

var xmlEncoding = lazyre.New(`\A\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)`)

// XMLEncoding returns the encoding named in an XML declaration, or "".
func XMLEncoding(text string) string {
	if declared := xmlEncoding().FindStringSubmatch(text); declared != nil {
		return declared[1]
	}
	return ""
}
