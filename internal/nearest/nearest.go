// Package nearest orders test files by how likely a change is to make them fail. It goes by names, imports
// and the words on changed lines, and runs no compiler, so it can be wrong: a full run has the last word.
package nearest

import (
	"context"
	"slices"
	"time"
)

// Query describes a check and what changed. Paths are relative to Root, with slashes.
type Query struct {
	Root string
	// Files are the check's inputs, and Tests its test files.
	Files, Tests []string
	// Changed are the files that changed since the check last passed, deleted ones too.
	Changed []string
	// Recent are those of Changed that changed since the last run of any sort. They count most.
	Recent []string
	// Base is the commit with which to compare lines, or "" for HEAD. There may be none.
	Base string
	// Failed are the test files that failed last.
	Failed []string
	// History maps a file to the test files that failed after it changed, newest first.
	History map[string][]string
	// ByFolder is set if a test file runs with its whole folder. The answers then hold whole folders.
	ByFolder bool
	// SuiteTime is how long the last whole run took, or 0.
	SuiteTime time.Duration
}

// Choose returns the test files for a quick run, likeliest first: few enough to take a few seconds, or a
// small part of a slow suite. It returns none if nothing failed and only prose changed.
func Choose(ctx context.Context, q Query) []string {
	if len(q.Tests) == 0 || len(q.Changed)+len(q.Failed) == 0 {
		return nil
	}
	p := newProject(q)
	changes := p.changes(ctx)
	p.readNear(ctx, changes)
	var rankings []ranking
	for _, c := range changes {
		scores := p.score(c)
		if len(scores) == 0 && c.isStudied && !isProse(c.file) {
			scores = p.ownFolder(c.file)
		}
		if len(scores) > 0 {
			rankings = append(rankings, ranking{c.weight, scores})
		}
	}
	// A manifest, say, is near no test but may break any.
	if i := slices.IndexFunc(changes, func(c change) bool { return !isProse(c.file) }); i >= 0 && len(rankings) == 0 {
		rankings = []ranking{{1, p.closestFolder(changes[i].file)}}
	}
	return p.choose(q.Failed, rankings)
}

// To returns the tests nearest to one file, or none if none is related. It ignores Changed and Failed.
func To(ctx context.Context, q Query, file string) []string {
	q.Changed = nil
	p := newProject(q, file)
	if f := p.byPath[file]; f.isTest {
		return p.choose(nil, []ranking{{1, scores{f: itselfScore}}})
	}
	c := change{file: file, weight: 1, isStudied: true}
	p.readNear(ctx, []change{c})
	scores := p.score(c)
	if len(scores) == 0 && !isProse(file) {
		scores = p.ownFolder(file)
	}
	return p.choose(nil, []ranking{{1, scores}})
}
