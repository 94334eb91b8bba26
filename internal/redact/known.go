package redact

import (
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/verify/verify/internal/lazyre"
)

// A piece of a secret is masked from minLength bytes if it looks random, and from
// these lengths if it lies in the secret's random part or is made of words.
const (
	randomPiece = 12
	wordyPiece  = 20
)

// gram is minLength bytes in a row. Text is searched for the grams of all secrets
// in one pass, and a run of such grams is a piece of a secret.
type gram uint64

func gramAt(text string, i int) gram {
	b := text[i : i+minLength]
	return gram(b[0]) | gram(b[1])<<8 | gram(b[2])<<16 | gram(b[3])<<24 | gram(b[4])<<32 | gram(b[5])<<40 | gram(b[6])<<48 | gram(b[7])<<56
}

func (g gram) hash() uint64 {
	return uint64(g) * 0x9e3779b97f4a7c15 >> 32
}

// index finds a list of secrets in text.
type index struct {
	secrets []string
	// filter has a bit for the hash of each gram, which spares nearly all text the look-ups.
	filter []uint64
	// grams and randomGrams are sorted. The second holds those from random parts.
	grams, randomGrams []gram
	// whole holds the spellings by their first gram.
	whole map[gram][]string
}

// recent holds the last few indexes, since every route of a run asks for the same one.
var recent struct {
	sync.Mutex
	indexes []*index
}

const maxRecent = 8

func indexOf(secrets []string) *index {
	recent.Lock()
	defer recent.Unlock()
	at := slices.IndexFunc(recent.indexes, func(x *index) bool { return slices.Equal(x.secrets, secrets) })
	if at < 0 {
		at = min(len(recent.indexes), maxRecent-1)
		recent.indexes = append(recent.indexes[:at], newIndex(secrets))
	}
	x := recent.indexes[at]
	copy(recent.indexes[1:], recent.indexes[:at])
	recent.indexes[0] = x
	return x
}

func newIndex(secrets []string) *index {
	x := &index{secrets: slices.Clone(secrets), whole: map[gram][]string{}}
	for _, form := range spellings(secrets) {
		x.add(form)
	}
	slices.Sort(x.grams)
	slices.Sort(x.randomGrams)
	x.grams, x.randomGrams = slices.Compact(x.grams), slices.Compact(x.randomGrams)
	x.filter = make([]uint64, 1<<min(bits.Len(uint(4*len(x.grams))), 20))
	for _, g := range x.grams {
		x.filter[g.hash()/64&uint64(len(x.filter)-1)] |= 1 << (g.hash() % 64)
	}
	return x
}

func (x *index) add(form string) {
	first := gramAt(form, 0)
	x.whole[first], x.grams = append(x.whole[first], form), append(x.grams, first)
	random, blanked := looksRandom(form), withoutWords(form)
	for i := range len(form) - minLength + 1 {
		if isFiller(form[i : i+minLength]) {
			continue
		}
		x.grams = append(x.grams, gramAt(form, i))
		if random && strings.Count(blanked[i:i+minLength], " ") < minLength/2 {
			x.randomGrams = append(x.randomGrams, gramAt(form, i))
		}
	}
}

// isFiller is true of text such as "0000-000", which has at most two different bytes.
func isFiller(text string) bool {
	rest := strings.TrimLeft(text, text[:1])
	return rest == "" || strings.TrimLeft(rest, text[:1]+rest[:1]) == ""
}

// next gives the first place from i on that may hold a known gram, or else -1.
func (x *index) next(text string, i int) int {
	filter, last := x.filter, uint64(len(x.filter)-1)
	for ; i+minLength <= len(text); i++ {
		if hash := gramAt(text, i).hash(); filter[hash/64&last]&(1<<(hash%64)) != 0 {
			return i
		}
	}
	return -1
}

func (x *index) findKnown(text string) (spans []span) {
	if len(x.grams) == 0 {
		return nil
	}
	for i := x.next(text, 0); i >= 0; i = x.next(text, i+1) {
		start, random := i, false
		for ; i+minLength <= len(text) && holds(x.grams, gramAt(text, i)); i++ {
			g := gramAt(text, i)
			random = random || holds(x.randomGrams, g)
			for _, form := range x.whole[g] {
				if s := (span{i, i + len(form)}); strings.HasPrefix(text[i:], form) && !isInName(text, s) {
					spans = append(spans, withEscape(text, s))
				}
			}
		}
		if piece := (span{start, i + minLength - 1}); i > start && givesAway(text, piece, random) {
			spans = append(spans, withEscape(text, withoutDelimiters(text, piece)))
		}
	}
	return spans
}

func holds(sorted []gram, g gram) bool {
	_, found := slices.BinarySearch(sorted, g)
	return found
}

var (
	// beforeName ends where a message or a query names something, as in: relation "orders".
	beforeName = lazyre.New(`(?i)(?:\b(?:relation|table|column|database|schema|collection|index|queue|topic|bucket|module|package|class|model|service|property|attribute|field|from|into|update|join):? (?:[\\"'\x60]|&quot;)*|[a-z]\.)$`)
	aboutLogin = lazyre.New(`(?i)pass(?:w|ph)|pwd|secret|credential|token|auth|login|denied`)
)

// isInName is true where a password that is an ordinary word is part of a path or
// a longer name, or names a thing such as a table in a line that is not about a login.
func isInName(text string, s span) bool {
	if word := text[s.start:s.end]; len(word) >= wordyPiece || strings.Trim(word, lowerCase+"_") != "" || looksRandom(word) {
		return false
	}
	before, after := byteAt(text, s.start-1), byteAt(text, s.end)
	if before == '/' || before == '_' || after == '/' || after == '_' || isLetter(after) || after == '.' && isLetter(byteAt(text, s.end+1)) {
		return true
	}
	lead := text[max(0, s.start-maxContext/2):s.start]
	lead = lead[strings.LastIndexByte(lead, '\n')+1:]
	return beforeName().MatchString(lead) && !aboutLogin().MatchString(lead)
}

// givesAway tells a piece of a secret from text that only shares some words with one.
func givesAway(text string, s span, fromRandomPart bool) bool {
	piece := text[s.start:s.end]
	switch {
	case isFiller(piece):
		return false
	case fromRandomPart && (len(piece) >= randomPiece || looksRandom(piece)):
		return true
	case strings.Contains(text[max(0, s.start-1):min(len(text), s.end+1)], "/"):
		return false
	default:
		return len(piece) >= wordyPiece || isShortened(text[:s.start], text[s.end:])
	}
}

func isShortened(before, after string) bool {
	return slices.ContainsFunc([]string{"...", "…"}, func(dots string) bool {
		return strings.HasSuffix(before, dots) || strings.HasPrefix(after, dots)
	}) || strings.HasSuffix(before, " chars]")
}

// withoutDelimiters and withEscape keep JSON and XML well-formed, since output
// is redacted before it is parsed.
func withoutDelimiters(text string, s span) span {
	const delimiters = `"\<> `
	rest := strings.TrimLeft(text[s.start:s.end], delimiters)
	s.start = s.end - len(rest)
	s.end = s.start + len(strings.TrimRight(rest, delimiters))
	return s
}

func withEscape(text string, s span) span {
	backslashes := s.start - len(strings.TrimRight(text[:s.start], `\`))
	if backslashes%2 == 1 && strings.IndexByte(`bfnrtu/"\`, byteAt(text, s.start)) >= 0 {
		s.start--
	}
	return s
}
