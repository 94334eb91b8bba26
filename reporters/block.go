package reporters

import (
	"slices"
	"strings"
)

// lineBreak stands where two quoted lines were joined to save one.
const lineBreak = " ⏎ "

// The parts of a block below its own lines, in their order.
const (
	detailPart = iota
	repeatPart
	variantPart
)

// block is an entry's lines while the room is being shared out.
type block struct {
	own   []string
	extra [3]extra
}

type extra struct {
	shown, waiting []string
}

// share gives each block one more line of a part in each round, while there is room.
func share(blocks []block, part, rounds int, free room) room {
	for range rounds {
		for i := range blocks {
			e := &blocks[i].extra[part]
			if len(e.waiting) == 0 || len(e.waiting[0]) >= free.bytes {
				continue
			}
			shown := append(slices.Clone(e.shown), e.waiting[0])
			if free.lines == 0 {
				if !squeeze(blocks, e, &shown) {
					continue
				}
				free.lines++
			}
			free, e.shown, e.waiting = free.after(e.waiting[0]), shown, e.waiting[1:]
		}
	}
	return free
}

// squeeze frees a line by joining the two shortest neighbours in any block.
// grown stands in for the lines of growing. Joining saves no bytes and costs none.
func squeeze(blocks []block, growing *extra, grown *[]string) bool {
	var best *[]string
	at, shortest := 0, detailWidth+1
	for i := range blocks {
		for part := range blocks[i].extra {
			lines := &blocks[i].extra[part].shown
			if &blocks[i].extra[part] == growing {
				lines = grown
			}
			for j := 1; j < len(*lines); j++ {
				if n := len((*lines)[j-1]) + len((*lines)[j]); n < shortest {
					best, at, shortest = lines, j, n
				}
			}
		}
	}
	if best != nil {
		*best = slices.Replace(*best, at-1, at+1, join((*best)[at-1], (*best)[at]))
		return true
	}
	return squeezeOwn(blocks, growing, grown)
}

// squeezeOwn joins a failure's first detail to its own line.
func squeezeOwn(blocks []block, growing *extra, grown *[]string) bool {
	for i := range blocks {
		b := &blocks[i]
		last := &b.own[len(b.own)-1]
		if &b.extra[detailPart] == growing && len(*last)+len((*grown)[0]) < maxWidth {
			text, isNew := strings.CutSuffix(*last, newMark)
			if *last, *grown = join(text, (*grown)[0]), (*grown)[1:]; isNew {
				*last += newMark
			}
			return true
		}
	}
	return false
}

func join(line, quoted string) string {
	return line + lineBreak + strings.TrimLeft(strings.TrimPrefix(quoted, tagQuote), " ")
}
