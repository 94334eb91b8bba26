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

// byteAt returns 0 if i is out of range.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// skipWhile returns the first offset at or after i whose byte is not in the class.
func skipWhile(text string, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

// alnumRuns yields each run of ASCII letters and digits, with its offset.
func alnumRuns(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(text); i++ {
			if end := skipWhile(text, i, isAlnum); end > i {
				if !yield(i, text[i:end]) {
					return
				}
				i = end
			}
		}
	}
}

// segments splits a run at changes of case and at digits: parseHTTP2Frame is parse, HTTP, 2 and Frame.
func segments(run string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := run; rest != ""; {
			end := skipWhile(rest, 0, isUpper)
			switch {
			case isDigit(rest[0]):
				end = skipWhile(rest, 0, isDigit)
			case end <= 1:
				end = skipWhile(rest, 1, isLower)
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

// looksRandom distinguishes generated values from words, names, paths, numbers and dates.
func looksRandom(text string) bool {
	var words, noise int
	for _, run := range alnumRuns(text) {
		w, n := countWordsAndNoise(run)
		if n >= 10 && n > w {
			return true
		}
		words, noise = words+w, noise+n
	}
	return noise >= 6 && 2*noise > words
}

// countWordsAndNoise counts the characters of a run that form words, and those that do not. A number
// on its own or next to a word counts as neither.
func countWordsAndNoise(run string) (words, noise int) {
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

// blankWords replaces ordinary words, such as "live" in sk_live_…, with spaces.
func blankWords(value string) string {
	blanked := []byte(value)
	for at, run := range alnumRuns(value) {
		if words, _ := countWordsAndNoise(run); words == len(run) && words >= 4 {
			copy(blanked[at:], strings.Repeat(" ", len(run)))
		}
	}
	return string(blanked)
}
