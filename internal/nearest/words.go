package nearest

import (
	"iter"
	"math/bits"
	"strings"
)

// isWordByte reports whether a byte can be in an identifier. Any outside ASCII can.
func isWordByte(b byte) bool { return isLower(b|0x20) || '0' <= b && b <= '9' || b == '_' || b >= 0x80 }

func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && isWordByte(text[i]) {
				i++
			}
			if start < i && !yield(text[start:i]) {
				return
			}
		}
	}
}

// occurrences yields each offset at which text holds a phrase that is not a part of a longer word.
func occurrences(text, phrase string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; phrase != ""; {
			i := strings.Index(text[from:], phrase)
			if i < 0 {
				return
			}
			start := from + i
			from = start + len(phrase)
			if (start == 0 || !isWordByte(text[start-1])) && (from == len(text) || !isWordByte(text[from])) && !yield(start) {
				return
			}
		}
	}
}

func mentions(text, phrase string) bool {
	for range occurrences(text, phrase) {
		return true
	}
	return false
}

// wordFilter is a Bloom filter of a text's words. It saves searching every file for every word.
type wordFilter []uint64

func newWordFilter(text string) wordFilter {
	filter := make(wordFilter, 1<<bits.Len(uint(len(text)/64)|7))
	for word := range words(text) {
		slot, mask := filter.place(hashOf(word))
		filter[slot] |= mask
	}
	return filter
}

func (f wordFilter) mayHold(hash uint64) bool {
	slot, mask := f.place(hash)
	return f[slot]&mask == mask
}

func (f wordFilter) place(hash uint64) (slot int, mask uint64) {
	return int(hash>>20) & (len(f) - 1), 1<<(hash>>58) | 1<<(hash>>52&63) | 1<<(hash>>46&63)
}

func hashOf(word string) (hash uint64) {
	for i := range len(word) {
		hash = (hash + uint64(word[i])) * 0x9e3779b97f4a7c15
	}
	return hash
}

// isKeyword reports whether a word is so common in programs that it says nothing about one.
func isKeyword(word string) bool {
	switch word {
	case "if", "else", "elif", "elsif", "unless", "for", "while", "do", "done", "then", "fi", "end", "switch", "case", "default", "match", "when", "select",
		"break", "continue", "return", "yield", "await", "async", "defer", "go", "try", "catch", "except", "finally", "rescue", "raise", "throw", "with",
		"func", "function", "def", "fn", "fun", "sub", "lambda", "class", "struct", "enum", "interface", "trait", "impl", "type", "module", "namespace",
		"var", "let", "const", "val", "mut", "pub", "public", "private", "protected", "static", "final", "readonly", "abstract", "override", "extends",
		"import", "from", "export", "exports", "require", "use", "package", "as", "in", "of", "is", "not", "and", "or", "new", "typeof", "instanceof", "range",
		"this", "self", "super", "true", "false", "True", "False", "nil", "null", "None", "undefined", "void", "int", "len", "err", "echo", "assert",
		"constructor", "__init__", "initialize", "prototype", "the", "to":
		return true
	}
	return false
}
