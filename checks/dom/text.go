package dom

import (
	"strconv"
	"strings"

	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/redact"
)

const (
	quoteWidth   = 100
	messageWidth = 1000
)

// quotedText matches what quote has marked. It is cut only after redaction, which would miss half a secret.
var quotedText = lazyre.New("\x02[^\x03]*\x03")

// reloadStamp matches the time that Vite adds to a module's address once it has been edited, which a new server would not show.
var reloadStamp = lazyre.New(`(\?)t=\d{13}&|[?&]t=\d{13}\b`)

// quote marks text as the function of that name in js/describe.js does.
func quote(text string) string {
	return "\x02" + strings.ReplaceAll(text, "\x03", "") + "\x03"
}

// clean masks the secrets in text from a page, then truncates it and its quotations.
func (e *pageEnv) clean(text string) string {
	text = reloadStamp().ReplaceAllString(redact.String(text, e.target.Secrets), "$1")
	text = quotedText().ReplaceAllStringFunc(redact.String(text, redact.SecretsInResponse(text)), func(marked string) string {
		return strconv.Quote(tab.Truncate(marked[1:len(marked)-1], quoteWidth))
	})
	return tab.Truncate(text, messageWidth)
}

func (e *pageEnv) cleanAll(texts []string) (cleaned []string) {
	for _, text := range texts {
		cleaned = append(cleaned, e.clean(text))
	}
	return cleaned
}
