package nearest

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/verify/verify/internal/git"
)

const (
	// maxStudied is how many changed files are followed through words and imports. The rest, up to maxChanges, go by their names.
	maxStudied = 16
	maxChanges = 300
	// maxLines is how many changed lines of a file are looked at.
	maxLines = 200
	// olderWeight is that of a change that an earlier run has seen.
	olderWeight = 0.3
)

// change is a changed file.
type change struct {
	file      string
	weight    float64
	isStudied bool
	// before is the file's text at the base commit, or "".
	before string
}

// changes lists the changed files: the recent ones first, and then code before other files.
func (p *project) changes(ctx context.Context) []change {
	recent := setOf(p.Recent)
	var changes []change
	for _, name := range p.Changed {
		c := change{file: name, weight: 1}
		if len(recent) > 0 && !recent[name] {
			c.weight = olderWeight
		}
		if languageOf(name) == notCode {
			c.weight *= 0.9
		}
		changes = append(changes, c)
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(b.weight, a.weight) })
	changes = changes[:min(len(changes), maxChanges)]
	studied := changes[:min(len(changes), maxStudied)]
	var names []string
	for _, c := range studied {
		if languageOf(c.file) != notCode {
			names = append(names, c.file)
		}
	}
	var before map[string]string
	if len(names) > 0 {
		before = git.FilesAt(ctx, p.Root, cmp.Or(p.Base, "HEAD"), names)
	}
	for i, c := range studied {
		studied[i].isStudied = true
		studied[i].before = plainLines(before[c.file])
	}
	return changes
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// linesOnlyIn returns the indexes of the lines of a that b lacks, without comments. If lines only moved, it returns the first.
func linesOnlyIn(a, b []string) []int {
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for len(a) > start && len(b) > start && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	spare := map[string]int{}
	for _, line := range b[start:] {
		spare[line]++
	}
	var lines []int
	for i := start; i < len(a) && len(lines) < maxLines; i++ {
		spare[a[i]]--
		if code := strings.TrimSpace(a[i]); spare[a[i]] < 0 && code != "" && !isComment(code) {
			lines = append(lines, i)
		}
	}
	if len(lines) == 0 && start < len(a) {
		return []int{start}
	}
	return lines
}
