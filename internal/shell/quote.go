package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Quote joins words into a command line in which each stays one word.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangPOSIX); err != nil {
			// In POSIX mode, mvdan.cc/sh 3.15 refuses unprintable characters, such as a no-break space. Between
			// single quotes they need no escape.
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
