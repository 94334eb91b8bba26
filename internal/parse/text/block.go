package text

import (
	"slices"
	"sort"
)

// What a block keeps, in lines.
const (
	blockHead   = 400
	blockMiddle = 3000
	BlockTail   = 300
	// A long block keeps enough for the closing report of a runner that has no reader.
	longTail = 3000
	// x
	LongBlockLines = blockHead + longTail
	// Around a notable line in the middle.
	contextBefore, contextAfter = 3, 12
	// Of notable lines that differ only in their numbers.
	MaxSimilar = 3
)

// Once a block holds blockBytes, it cuts its lines to crowdedLine.
const (
	blockBytes = 512 << 10
	shortLine  = 600
)

// block holds any number of lines in bounded memory: the first, the last, and
// between them those that look like a failure or a change, with their neighbours.
type Block struct {
	kept  []Line
	bytes int
	// ring holds the last lines, of which next is the oldest once it is full.
	ring []Line
	next int
	Long bool
	// owed is the number of lines still due after a notable one.
	contextLeft int
	shapes      map[uint64]int
}

func (b *Block) Add(l Line) {
	if len(l.Raw) > shortLine {
		width := MaxLine
		if b.bytes > blockBytes {
			width = shortLine
		}
		short := NewLine(Shorten(l.Raw, width))
		l.Raw, l.Text, l.Indent = short.Raw, short.Text, short.Indent
		b.bytes += len(l.Raw)
	}
	switch {
	case len(b.kept) < blockHead:
		b.kept = append(b.kept, l)
	case len(b.ring) < BlockTail || b.Long && len(b.ring) < longTail:
		b.ring = append(b.ring, l)
	default:
		b.evict()
		b.ring[b.next], b.next = l, (b.next+1)%len(b.ring)
	}
}

// sift decides on the line that leaves the ring.
func (b *Block) evict() {
	if len(b.kept) >= blockHead+blockMiddle {
		return
	}
	if upcoming := b.ring[(b.next+contextBefore)%len(b.ring)]; isNotable(upcoming.Text) && b.isRare(upcoming.Text) {
		b.contextLeft = contextBefore + 1 + contextAfter
	}
	if b.contextLeft > 0 || len(b.kept) < blockHead+contextBefore {
		b.kept, b.contextLeft = append(b.kept, b.ring[b.next]), max(0, b.contextLeft-1)
	}
}

func (b *Block) isRare(s string) bool {
	if b.shapes == nil {
		b.shapes = map[uint64]int{}
	}
	shape := Shape(s[:min(len(s), 80)])
	b.shapes[shape]++
	return b.shapes[shape] <= MaxSimilar
}

// x
func (b *Block) Len() int {
	return len(b.kept) + len(b.ring)
}

func (b *Block) Lines() []Line {
	return b.Since(-1)
}

// since returns the lines after the one with that number.
func (b *Block) Since(number int) []Line {
	after := func(lines []Line) []Line {
		return lines[sort.Search(len(lines), func(i int) bool { return lines[i].Number > number }):]
	}
	return slices.Concat(after(b.kept), after(b.ring[b.next:]), after(b.ring[:b.next]))
}

// notable is a quick and generous guess that a line tells of a failure.
func isNotable(s string) bool {
	if s == "" {
		return false
	}
	return s[0] == '+' || s[0] == '-' || HasAnyPrefix(s, "E ", "not ok", "✗", "✘", "✖", "×", "Traceback") ||
		ContainsAny(s, "rror", "ERR", "ail", "AIL", "anic", "xception", "ssert", "xpect", "atal", "DATA RACE", ", want")
}

// shapeOf hashes a text without the words that hold digits: counters, times and ids.
func Shape(s string) uint64 {
	const basis, prime = 14695981039346656037, 1099511628211 // FNV-1a
	hash, beforeWord, numeric := uint64(basis), uint64(basis), false
	for i := range len(s) + 1 {
		if i < len(s) && (IsLetter(s[i]) || IsDigit(s[i])) {
			hash, numeric = (hash^uint64(s[i]))*prime, numeric || IsDigit(s[i])
			continue
		}
		if numeric {
			hash = beforeWord
		}
		if i < len(s) && s[i] != ' ' && s[i] != '.' && s[i] != '-' {
			hash = (hash ^ uint64(s[i])) * prime
		}
		beforeWord, numeric = hash, false
	}
	return hash
}
