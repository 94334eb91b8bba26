package text

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const Ellipsis = "…"

// shorten cuts text to about width bytes and keeps both ends.
func Shorten(s string, width int) string {
	if len(s) <= width {
		return s
	}
	return strings.ToValidUTF8(s[:width*2/3]+Ellipsis+s[len(s)-width/3:], "")
}

// joined joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	var joined string
	for _, part := range parts {
		if joined != "" && part != "" {
			joined += separator
		}
		joined += part
	}
	return joined
}

func ContainsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func HasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// number is zero for what is no number, or too large to count anything.
func Number(digits string) int {
	if digits == "" {
		return 0 // common, and an error is costly
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

func CutNumber(s string) (n int, rest string) {
	end := 0
	for end < len(s) && IsDigit(s[end]) {
		end++
	}
	return Number(s[:end]), s[end:]
}

func CutWord(s string) (word, rest string) {
	word, rest, _ = strings.Cut(s, " ")
	return word, strings.TrimLeft(rest, " ")
}

func IsDigit(b byte) bool {
	return '0' <= b && b <= '9'
}

func IsLetter(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || b >= 0x80
}

func Unquote(value string) string {
	if plain, err := strconv.Unquote(value); err == nil && value[0] == '"' && !strings.Contains(plain, "\n") {
		return plain
	}
	if len(value) > 1 && (value[0] == '\'' || value[0] == '"') && value[len(value)-1] == value[0] {
		return value[1 : len(value)-1]
	}
	return value
}

func Unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}
