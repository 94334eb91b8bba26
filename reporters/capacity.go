package reporters

// capacity is what remains of a report's size limit.
type capacity struct {
	lines, bytes int
}

func (r capacity) minus(lines ...string) capacity {
	for _, line := range lines {
		r.lines--
		r.bytes -= len(line) + len("\n")
	}
	return r
}

func (r capacity) fits(lines ...string) bool {
	left := r.minus(lines...)
	return left.lines >= 0 && left.bytes >= 0
}

// take returns the leading lines that fit.
func (r capacity) take(lines []string) []string {
	for i, line := range lines {
		if !r.fits(line) {
			return lines[:i:i]
		}
		r = r.minus(line)
	}
	return lines
}
