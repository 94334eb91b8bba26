package parse

import (
	"slices"
	"sort"
)

// What a block keeps, in lines.
const (
	blockHead   = 400
	blockMiddle = 3000
	blockTail   = 300
	// A long block keeps enough for the closing report of a runner that has no reader.
	longTail = 3000
	// Around a notable line in the middle.
	contextBefore, contextAfter = 3, 12
	// Of notable lines that differ only in their numbers.
	keptAlike = 3
)

// Once a block holds blockBytes, it cuts its lines to crowdedLine.
const (
	blockBytes  = 512 << 10
	crowdedLine = 600
)

// block holds any number of lines in bounded memory: the first, the last, and
// between them those that look like a failure or a change, with their neighbours.
type block struct {
	kept  []line
	bytes int
	// ring holds the last lines, of which next is the oldest once it is full.
	ring []line
	next int
	long bool
	// owed is the number of lines still due after a notable one.
	owed   int
	shapes map[uint64]int
}

func (b *block) add(l line) {
	if len(l.raw) > crowdedLine {
		width := maxLine
		if b.bytes > blockBytes {
			width = crowdedLine
		}
		short := newLine(shorten(l.raw, width))
		l.raw, l.text, l.indent = short.raw, short.text, short.indent
		b.bytes += len(l.raw)
	}
	switch {
	case len(b.kept) < blockHead:
		b.kept = append(b.kept, l)
	case len(b.ring) < blockTail || b.long && len(b.ring) < longTail:
		b.ring = append(b.ring, l)
	default:
		b.sift()
		b.ring[b.next], b.next = l, (b.next+1)%len(b.ring)
	}
}

// sift decides on the line that leaves the ring.
func (b *block) sift() {
	if len(b.kept) >= blockHead+blockMiddle {
		return
	}
	if coming := b.ring[(b.next+contextBefore)%len(b.ring)]; notable(coming.text) && b.isRare(coming.text) {
		b.owed = contextBefore + 1 + contextAfter
	}
	if b.owed > 0 || len(b.kept) < blockHead+contextBefore {
		b.kept, b.owed = append(b.kept, b.ring[b.next]), max(0, b.owed-1)
	}
}

func (b *block) isRare(text string) bool {
	if b.shapes == nil {
		b.shapes = map[uint64]int{}
	}
	shape := shapeOf(text[:min(len(text), 80)])
	b.shapes[shape]++
	return b.shapes[shape] <= keptAlike
}

func (b *block) lines() []line {
	return b.since(-1)
}

// since returns the lines after the one with that number.
func (b *block) since(number int) []line {
	after := func(lines []line) []line {
		return lines[sort.Search(len(lines), func(i int) bool { return lines[i].number > number }):]
	}
	return slices.Concat(after(b.kept), after(b.ring[b.next:]), after(b.ring[:b.next]))
}

// notable is a quick and generous guess that a line tells of a failure.
func notable(text string) bool {
	if text == "" {
		return false
	}
	return text[0] == '+' || text[0] == '-' || startsWithAny(text, "E ", "not ok", "✗", "✘", "✖", "×", "Traceback") ||
		holdsAny(text, "rror", "ERR", "ail", "AIL", "anic", "xception", "ssert", "xpect", "atal", "DATA RACE", ", want")
}

// shapeOf hashes a text without the words that hold digits: counters, times and ids.
func shapeOf(text string) uint64 {
	const basis, prime = 14695981039346656037, 1099511628211 // FNV-1a
	hash, beforeWord, numeric := uint64(basis), uint64(basis), false
	for i := range len(text) + 1 {
		if i < len(text) && (isLetter(text[i]) || isDigit(text[i])) {
			hash, numeric = (hash^uint64(text[i]))*prime, numeric || isDigit(text[i])
			continue
		}
		if numeric {
			hash = beforeWord
		}
		if i < len(text) && text[i] != ' ' && text[i] != '.' && text[i] != '-' {
			hash = (hash ^ uint64(text[i])) * prime
		}
		beforeWord, numeric = hash, false
	}
	return hash
}

func isDigit(b byte) bool {
	return '0' <= b && b <= '9'
}

func isLetter(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || b >= 0x80
}
