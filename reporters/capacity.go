package reporters

import "strings"

// capacity is what remains of a report's size limit.
type capacity struct {
	lines, bytes int
}

func (c capacity) minus(lines ...string) capacity {
	for _, line := range lines {
		c.lines -= 1 + strings.Count(line, "\n")
		c.bytes -= len(line) + len("\n")
	}
	return c
}

func (c capacity) fits(lines ...string) bool {
	left := c.minus(lines...)
	return left.lines >= 0 && left.bytes >= 0
}

// take returns the leading lines that fit.
func (c capacity) take(lines []string) []string {
	for i, line := range lines {
		if !c.fits(line) {
			return lines[:i:i]
		}
		c = c.minus(line)
	}
	return lines
}
