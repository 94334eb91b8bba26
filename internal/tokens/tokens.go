// Package tokens counts text as a model would.
package tokens

import (
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"
)

// Tokenizer names the vocabulary. It is OpenAI's, so it only approximates the
// counts of models whose tokenizers are not public.
const Tokenizer = "o200k_base"

// Building the vocabulary takes longer than a whole prompt hook, so it waits for the first count.
var encoder = sync.OnceValue(codec.NewO200kBase)

// Count returns the number of tokens in text.
func Count(text string) int {
	n, _ := encoder().Count(text) // it fails only in a strict mode or on a time-out, and neither is set
	return n
}

// longestToken is in bytes.
const longestToken = 128

// Within counts text if it has at most limit tokens. The time that it takes
// depends on the limit, however long the text is.
func Within(text string, limit int) (n int, fits bool) {
	if len(text)/longestToken > limit {
		return 0, false
	}
	n = Count(text)
	return n, n <= limit
}
