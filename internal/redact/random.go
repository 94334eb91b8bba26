package redact

import (
	"iter"
	"slices"
	"strings"
)

const lowerCase = "abcdefghijklmnopqrstuvwxyz"

func isLower(b byte) bool  { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool  { return 'A' <= b && b <= 'Z' }
func isLetter(b byte) bool { return isLower(b | 0x20) }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isAlnum(b byte) bool  { return isLetter(b) || isDigit(b) }

// byteAt is zero outside the text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// skip gives the first place from i on whose byte is not in the class.
func skip(text string, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

// alnumRuns gives each run of ASCII letters and digits, and where it starts.
func alnumRuns(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(text); i++ {
			if end := skip(text, i, isAlnum); end > i {
				if !yield(i, text[i:end]) {
					return
				}
				i = end
			}
		}
	}
}

// segments splits a run of letters and digits as a reader would: parseHTTP2Frame
// is parse, HTTP, 2 and Frame.
func segments(run string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := run; rest != ""; {
			end := skip(rest, 0, isUpper)
			switch {
			case isDigit(rest[0]):
				end = skip(rest, 0, isDigit)
			case end <= 1:
				end = skip(rest, 1, isLower)
			case isLower(byteAt(rest, end)):
				end--
			}
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// looksRandom tells generated values from words, names, paths, numbers and dates.
func looksRandom(text string) bool {
	var words, noise int
	for _, run := range alnumRuns(text) {
		w, n := weigh(run)
		if n >= 10 && n > w {
			return true
		}
		words, noise = words+w, noise+n
	}
	return noise >= 6 && 2*noise > words
}

// weigh counts the characters of a run that are in words, and those that are
// noise. A number that stands alone or beside a word is neither.
func weigh(run string) (words, noise int) {
	var digits, numbers int
	for segment := range segments(run) {
		switch {
		case isDigit(segment[0]):
			digits, numbers = digits+len(segment), numbers+1
		case isWord(segment):
			words += len(segment)
		default:
			noise += len(segment)
		}
	}
	switch {
	case numbers >= 3, numbers == 2 && len(run) >= 16 && (run == strings.ToUpper(run) || run == strings.ToLower(run)):
		return 0, len(run)
	case noise > 0 && (words == 0 || numbers > 1):
		return words, noise + digits
	default:
		return words, noise
	}
}

var shortWords = strings.Fields("as at be by db do id if in is it js my no of ok on or to ts up css csrf html http https jwt pdf sql src ssh ssl tls tmp xml")

func isWord(letters string) bool {
	return canBePronounced(letters) || len(letters) > 1 && slices.ContainsFunc(shortWords, func(word string) bool {
		return len(word) == len(letters) && strings.EqualFold(word, letters)
	})
}

func canBePronounced(letters string) bool {
	var vowels, rare, consonants int
	for i := range len(letters) {
		switch letters[i] | 0x20 {
		case 'a', 'e', 'i', 'o', 'u', 'y':
			vowels, consonants = vowels+1, 0
			continue
		case 'j', 'q', 'x', 'z':
			rare++
		}
		if consonants++; consonants > 4 {
			return false
		}
	}
	return len(letters) >= 3 && len(letters) <= 20 && 7*vowels >= len(letters) && rare < 2
}

// withoutWords turns the ordinary words of a value, such as the live of sk_live_…, into spaces.
func withoutWords(value string) string {
	blanked := []byte(value)
	for at, run := range alnumRuns(value) {
		if words, _ := weigh(run); words == len(run) && words >= 4 {
			copy(blanked[at:], strings.Repeat(" ", len(run)))
		}
	}
	return string(blanked)
}
