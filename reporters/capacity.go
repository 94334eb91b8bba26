package reporters

// room is what is left of a report's limits.
type room struct {
	lines, bytes int
}

func (r room) after(lines ...string) room {
	for _, line := range lines {
		r.lines--
		r.bytes -= len(line) + len("\n")
	}
	return r
}

func (r room) holds(lines ...string) bool {
	left := r.after(lines...)
	return left.lines >= 0 && left.bytes >= 0
}

// take returns as many of the first lines as there is room for.
func (r room) take(lines []string) []string {
	for i, line := range lines {
		if !r.holds(line) {
			return lines[:i:i]
		}
		r = r.after(line)
	}
	return lines
}
