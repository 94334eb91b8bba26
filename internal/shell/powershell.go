package shell

import (
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// PowerShell also takes typographic quotes for quotes.
const (
	singleQuotes          = "'‘’‚‛"
	specialInDoubleQuotes = "\"“”„$`"
)

var (
	plainWord = lazyre.New(`^(?:--?\w+|[\w./][\w./:+-]*)$`)
	plainPath = lazyre.New(`^[A-Za-z]:(?:\\[\w.\\-]+|/[\w./-]+)$`)
	drive     = lazyre.New(`^[A-Za-z]:`)
	wordStart = lazyre.New(`^[\w./]*`)
	// quotable matches the longest text that one pair of quotes can hold.
	quotable = lazyre.New(`[` + singleQuotes + `]+|[^` + singleQuotes + `]+`)
)

// QuoteForPowerShellToo is Quote for a command line that sh and PowerShell must both read.
func QuoteForPowerShellToo(words ...string) string {
	return quoteEach(words, quoteForBoth)
}

// QuoteForWindows joins words into a command line for PowerShell. cmd.exe reads it too, unless a word has $, % or a quote.
func QuoteForWindows(words ...string) string {
	return quoteEach(words, func(word string) string {
		if plainWord().MatchString(word) || strings.ContainsAny(word, specialInDoubleQuotes) {
			return quoteForBoth(word)
		}
		return `"` + word + `"`
	})
}

// quoteEach leaves a program's drive unquoted, because PowerShell would print a quoted path instead of running it.
func quoteEach(words []string, quote func(string) string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch root := drive().FindString(word); {
		case plainPath().MatchString(word) && i == 0:
			quoted[i] = word
		case root != "" && i == 0:
			quoted[i] = root + quote(word[len(root):])
		default:
			quoted[i] = quote(word)
		}
	}
	return strings.Join(quoted, " ")
}

func quoteForBoth(word string) string {
	switch {
	case plainWord().MatchString(word):
		return word
	case !strings.ContainsAny(word, singleQuotes):
		return "'" + word + "'"
	case !strings.ContainsAny(word, specialInDoubleQuotes+`\`):
		return `"` + word + `"`
	}
	// PowerShell joins quoted parts only in a word whose start is unquoted.
	start := wordStart().FindString(word)
	return start + quotable().ReplaceAllStringFunc(word[len(start):], func(part string) string {
		if strings.ContainsAny(part, singleQuotes) {
			return `"` + part + `"`
		}
		return "'" + part + "'"
	})
}
