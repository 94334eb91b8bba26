package text

import (
	"slices"
	"sort"
)

// How many lines a Block keeps from the start, the middle and the end.
const (
	blockHead   = 400
	blockMiddle = 3000
	BlockTail   = 300
	// A Long block keeps enough for the final report of a runner that has no reader.
	longTail = 3000
	// BlockLines is how many lines a block holds before it drops any.
	BlockLines = blockHead + BlockTail
	// LongBlockLines is how many lines a Long block holds before it drops any.
	LongBlockLines = blockHead + longTail
	// The context kept around a notable line in the middle.
	contextBefore, contextAfter = 3, 12
	// MaxSimilar limits the notable lines that differ only in their numbers.
	MaxSimilar = 3
)

// Once a block holds blockBytes of long lines, it shortens further ones to shortLine bytes.
const (
	blockBytes = 512 << 10
	shortLine  = 600
)

// Block stores lines in bounded memory. It keeps the first and the last lines, and from the middle those
// that look like a failure or a diff, with their context. The zero value is ready to use.
type Block struct {
	kept  []Line
	bytes int
	// ring holds the last lines. Once it is full, next is the index of the oldest.
	ring []Line
	next int
	Long bool // keep longTail last lines instead of BlockTail
	// contextLeft is how many more lines to keep around a notable one.
	contextLeft int
	shapes      map[uint64]int
}

// Add appends a line.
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

// Len returns the number of stored lines.
func (b *Block) Len() int {
	return len(b.kept) + len(b.ring)
}

// Lines returns a copy of the stored lines.
func (b *Block) Lines() []Line {
	return b.Since(-1)
}

// Since returns a copy of the lines after the given line number.
func (b *Block) Since(number int) []Line {
	after := func(lines []Line) []Line {
		return lines[sort.Search(len(lines), func(i int) bool { return lines[i].Number > number }):]
	}
	return slices.Concat(after(b.kept), after(b.ring[b.next:]), after(b.ring[:b.next]))
}

// isNotable is a fast test for a line that may describe a failure. It errs towards true.
func isNotable(s string) bool {
	return HasAnyPrefix(s, "+", "-", "E ", "not ok", "✗", "✘", "✖", "×", "Traceback") ||
		ContainsAny(s, "rror", "ERR", "ail", "AIL", "anic", "xception", "ssert", "xpect", "atal", "DATA RACE", ", want")
}

// Shape hashes s without its words that contain digits, such as counters, times and ids.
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
