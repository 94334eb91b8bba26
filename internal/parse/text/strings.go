package text

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Ellipsis marks where text was cut.
const Ellipsis = "…"

// Shorten cuts the middle out of s, leaving about width bytes.
func Shorten(s string, width int) string {
	if len(s) <= width {
		return s
	}
	return strings.ToValidUTF8(s[:width*2/3]+Ellipsis+s[len(s)-width/3:], "")
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// ContainsAny reports whether s contains any of the parts.
func ContainsAny(s string, parts ...string) bool {
	for _, part := range parts { // several times a line, where a closure costs too much
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

// HasAnyPrefix reports whether s starts with any of the prefixes.
func HasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(s) >= len(prefix) && (prefix == "" || s[0] == prefix[0] && s[:len(prefix)] == prefix) { // the first byte saves a call
			return true
		}
	}
	return false
}

// Number parses a 32-bit decimal number. It returns 0 for anything else.
func Number(digits string) int {
	if digits == "" {
		return 0 // a common case, and building the error is slow
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

// CutNumber parses the leading digits of s, and returns what follows them.
func CutNumber(s string) (n int, rest string) {
	end := 0
	for end < len(s) && IsDigit(s[end]) {
		end++
	}
	return Number(s[:end]), s[end:]
}

// CutWord splits s at the first run of spaces.
func CutWord(s string) (word, rest string) {
	word, rest, _ = strings.Cut(s, " ")
	return word, strings.TrimLeft(rest, " ")
}

// IsDigit reports whether b is an ASCII digit.
func IsDigit(b byte) bool {
	return '0' <= b && b <= '9'
}

// IsLetter reports whether b is an ASCII letter or part of a non-ASCII character.
func IsLetter(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || b >= 0x80
}

// Unquote removes single or double quotes around a value, if it has them.
func Unquote(value string) string {
	if plain, err := strconv.Unquote(value); err == nil && value[0] == '"' && !strings.Contains(plain, "\n") {
		return plain
	}
	if len(value) > 1 && (value[0] == '\'' || value[0] == '"') && value[len(value)-1] == value[0] {
		return value[1 : len(value)-1]
	}
	return value
}

// Unescape decodes percent escapes. It returns s unchanged if they are invalid.
func Unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}
