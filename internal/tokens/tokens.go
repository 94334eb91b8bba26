// Package tokens counts the language-model tokens in text.
package tokens

import (
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"
)

// Tokenizer names the vocabulary. It is OpenAI's, so it only approximates the
// counts of models whose tokenizers are not public.
const Tokenizer = "o200k_base"

// The vocabulary is built on first use, because that takes longer than a whole prompt hook.
var encoder = sync.OnceValue(codec.NewO200kBase)

// Count returns the number of tokens in text.
func Count(text string) int {
	n, _ := encoder().Count(text) // fails only in strict mode or on a timeout, and neither is set
	return n
}

const maxTokenBytes = 128

// CountUpTo counts the tokens in text, and reports whether they fit the limit. It rejects very long text
// without counting, so the limit bounds its running time.
func CountUpTo(text string, limit int) (n int, fits bool) {
	if len(text)/maxTokenBytes > limit {
		return 0, false
	}
	n = Count(text)
	return n, n <= limit
}
