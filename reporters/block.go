package reporters

import (
	"slices"
	"strings"
)

// lineBreak separates two lines that were joined to save a line.
const lineBreak = " ⏎ "

// The parts of a block below its head, in the order in which they print.
const (
	detailPart = iota
	variantPart
	namePart
)

// block holds an entry's lines during layout: its head, which always prints, and the optional parts.
type block struct {
	head  []string
	parts [3]blockPart
	// isTest is set for a test, whose further examples are left out rather than joined. Each may have several lines.
	isTest bool
}

type blockPart struct {
	shown, pending []string
}

// distribute shows one more pending line of a part in every block, once per round, while the lines fit.
func distribute(blocks []block, part, rounds int, free capacity) capacity {
	for range rounds {
		for i := range blocks {
			p := &blocks[i].parts[part]
			if len(p.pending) == 0 || len(p.pending[0]) >= free.bytes {
				continue
			}
			shown := append(slices.Clone(p.shown), p.pending[0])
			if blocks[i].isTest && part == variantPart && !free.fits(p.pending[0]) {
				continue
			}
			if free.lines == 0 {
				if !joinShortest(blocks, p, &shown) {
					continue
				}
				free.lines++
			}
			free, p.shown, p.pending = free.minus(p.pending[0]), shown, p.pending[1:]
		}
	}
	return free
}

// joinShortest frees a line by joining the shortest pair of adjacent lines in any block, which
// keeps the byte count. growing is the part that gets a new line, and grown its lines with that one.
func joinShortest(blocks []block, growing *blockPart, grown *[]string) bool {
	var best *[]string
	at, shortest := 0, detailWidth+1
	for i := range blocks {
		for part := range blocks[i].parts {
			if blocks[i].isTest && part != detailPart {
				continue
			}
			lines := &blocks[i].parts[part].shown
			if &blocks[i].parts[part] == growing {
				lines = grown
			}
			for j := 1; j < len(*lines); j++ {
				n := len((*lines)[j-1]) + len((*lines)[j])
				if blocks[i].isTest && (isIndented((*lines)[j-1]) || isIndented((*lines)[j])) {
					n += detailWidth / 2 // the lines of a value are joined last
				}
				if n < shortest {
					best, at, shortest = lines, j, n
				}
			}
		}
	}
	if best != nil {
		*best = slices.Replace(*best, at-1, at+1, joinLines((*best)[at-1], (*best)[at]))
		return true
	}
	return joinToHead(blocks, growing, grown)
}

// joinToHead moves a failure's first line of detail to the end of its head.
func joinToHead(blocks []block, growing *blockPart, grown *[]string) bool {
	for i := range blocks {
		b := &blocks[i]
		last := &b.head[len(b.head)-1]
		if &b.parts[detailPart] == growing && len(*last)+len((*grown)[0]) < maxWidth {
			text := strings.TrimSuffix(strings.TrimSuffix(*last, flakyMark), newMark)
			*last, *grown = joinLines(text, (*grown)[0])+(*last)[len(text):], (*grown)[1:]
			return true
		}
	}
	return false
}

func isIndented(quoted string) bool {
	return strings.HasPrefix(quoted, tagQuote+" ")
}

func joinLines(line, quoted string) string {
	return line + lineBreak + strings.TrimLeft(strings.TrimPrefix(quoted, tagQuote), " ")
}
