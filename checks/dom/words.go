package dom

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/redact"
)

// The page script marks what it quotes and leaves it whole, since a
// short piece of a secret would not be recognised.
var markedText = lazyre.New("\x02[^\x03]*\x03")

const (
	quoteWidth   = 100
	messageWidth = 1000
)

// word makes text from a page fit for a result.
func (v *visit) word(text string) string {
	text = redact.String(text, v.target.Secrets)
	text = markedText().ReplaceAllStringFunc(redact.String(text, redact.Issued(text)), func(marked string) string {
		return strconv.Quote(shorten(marked[1:len(marked)-1], quoteWidth))
	})
	return shorten(text, messageWidth)
}

// mark is quote of js/words.js.
func mark(text string) string {
	return "\x02" + strings.ReplaceAll(text, "\x03", "") + "\x03"
}

func shorten(text string, width int) string {
	count := 0
	for offset := range text {
		if count++; count > width {
			return text[:offset] + "…"
		}
	}
	return text
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

func seconds(d time.Duration) string {
	return fmt.Sprintf("%gs", d.Round(100*time.Millisecond).Seconds())
}

// withoutQuery drops the part of a URL that holds tokens and cache keys.
func withoutQuery(address string) string {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		return address[:end]
	}
	return address
}
