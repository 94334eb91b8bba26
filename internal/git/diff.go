package git

import (
	"context"
	"fmt"
	"strings"
)

// AddedLines returns the sorted numbers of the lines of a file, relative to dir, that HEAD lacks.
func AddedLines(ctx context.Context, dir, file string) (lines []int) {
	out, _ := output(command(ctx, dir, "--literal-pathspecs", "-c", "diff.autoRefreshIndex=false",
		"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-all-space", "--inter-hunk-context=0", "-U0", "HEAD", "--", file))
	for line := range strings.Lines(out) {
		if _, added, found := strings.Cut(line, " +"); found && strings.HasPrefix(line, "@@ ") {
			start, count := 0, 1
			_, _ = fmt.Sscanf(added, "%d,%d", &start, &count) // a single line has no count
			for i := range count {
				lines = append(lines, start+i)
			}
		}
	}
	return lines
}
