package redact

import (
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/verify/verify/internal/lazyre"
)

// A fragment of a secret is masked from minLength bytes if it looks random, from minRandomFragment if
// it comes from the secret's random part, and from minWordFragment if it consists of words.
const (
	minRandomFragment = 12
	minWordFragment   = 20
)

// gram is minLength consecutive bytes. One pass searches text for the grams of all secrets, and a run
// of matches is a fragment of a secret.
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
	// filter is a Bloom filter of the grams, which avoids the binary search for nearly all text.
	filter []uint64
	// grams and randomGrams are sorted. The second holds those from random parts.
	grams, randomGrams []gram
	// formsByGram holds the encodings of the secrets, keyed by their first gram.
	formsByGram map[gram][]string
}

// indexCache holds the most recently used indexes, because every route of a run needs the same one.
var indexCache struct {
	sync.Mutex
	indexes []*index
}

const maxCachedIndexes = 8

func cachedIndex(secrets []string) *index {
	indexCache.Lock()
	defer indexCache.Unlock()
	at := slices.IndexFunc(indexCache.indexes, func(x *index) bool { return slices.Equal(x.secrets, secrets) })
	if at < 0 {
		at = min(len(indexCache.indexes), maxCachedIndexes-1)
		indexCache.indexes = append(indexCache.indexes[:at], newIndex(secrets))
	}
	x := indexCache.indexes[at]
	copy(indexCache.indexes[1:], indexCache.indexes[:at])
	indexCache.indexes[0] = x
	return x
}

func newIndex(secrets []string) *index {
	x := &index{secrets: slices.Clone(secrets), formsByGram: map[gram][]string{}}
	for _, form := range encodings(secrets) {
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
	x.formsByGram[first], x.grams = append(x.formsByGram[first], form), append(x.grams, first)
	random, blanked := looksRandom(form), blankWords(form)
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

// isFiller matches text such as "0000-000", which has at most two distinct bytes.
func isFiller(text string) bool {
	rest := strings.TrimLeft(text, text[:1])
	return rest == "" || strings.TrimLeft(rest, text[:1]+rest[:1]) == ""
}

// nextCandidate returns the first offset at or after i that may hold a known gram, or -1.
func (x *index) nextCandidate(text string, i int) int {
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
	for i := x.nextCandidate(text, 0); i >= 0; i = x.nextCandidate(text, i+1) {
		start, random := i, false
		for ; i+minLength <= len(text) && containsGram(x.grams, gramAt(text, i)); i++ {
			g := gramAt(text, i)
			random = random || containsGram(x.randomGrams, g)
			for _, form := range x.formsByGram[g] {
				if s := (span{i, i + len(form)}); strings.HasPrefix(text[i:], form) && !isOrdinaryWord(text, s) {
					spans = append(spans, includeEscape(text, s))
				}
			}
		}
		if fragment := (span{start, i + minLength - 1}); i > start && revealsSecret(text, fragment, random) {
			spans = append(spans, includeEscape(text, trimDelimiters(text, fragment)))
		}
	}
	return spans
}

func containsGram(sorted []gram, g gram) bool {
	_, found := slices.BinarySearch(sorted, g)
	return found
}

var (
	// beforeName matches the text before an identifier in a message or SQL query, as in: relation "orders".
	beforeName = lazyre.New(`(?i)(?:\b(?:relation|table|column|database|schema|collection|index|queue|topic|bucket|module|package|class|model|service|property|attribute|field|from|into|update|join):? (?:[\\"'\x60]|&quot;)*|[a-z]\.)$`)
	aboutLogin = lazyre.New(`(?i)pass(?:w|ph)|pwd|secret|credential|token|auth|login|denied`)
)

// isOrdinaryWord reports whether a plain-word password occurs here by chance: inside a path or a
// longer name, or as the name of a table or similar in a line that is not about a login.
func isOrdinaryWord(text string, s span) bool {
	if word := text[s.start:s.end]; len(word) >= minWordFragment || strings.Trim(word, lowerCase+"_") != "" || looksRandom(word) {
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

// revealsSecret distinguishes a fragment of a secret from text that only shares words with one.
func revealsSecret(text string, s span, fromRandomPart bool) bool {
	fragment := text[s.start:s.end]
	switch {
	case isFiller(fragment):
		return false
	case fromRandomPart && (len(fragment) >= minRandomFragment || looksRandom(fragment)):
		return true
	case strings.Contains(text[max(0, s.start-1):min(len(text), s.end+1)], "/"):
		return false
	default:
		return len(fragment) >= minWordFragment || isNextToEllipsis(text[:s.start], text[s.end:])
	}
}

func isNextToEllipsis(before, after string) bool {
	return slices.ContainsFunc([]string{"...", "…"}, func(dots string) bool {
		return strings.HasSuffix(before, dots) || strings.HasPrefix(after, dots)
	}) || strings.HasSuffix(before, " chars]")
}

// trimDelimiters and includeEscape keep JSON and XML well-formed, because output is redacted before it is parsed.
func trimDelimiters(text string, s span) span {
	const delimiters = `"\<> `
	rest := strings.TrimLeft(text[s.start:s.end], delimiters)
	s.start = s.end - len(rest)
	s.end = s.start + len(strings.TrimRight(rest, delimiters))
	return s
}

func includeEscape(text string, s span) span {
	backslashes := s.start - len(strings.TrimRight(text[:s.start], `\`))
	if backslashes%2 == 1 && strings.IndexByte(`bfnrtu/"\`, byteAt(text, s.start)) >= 0 {
		s.start--
	}
	return s
}
