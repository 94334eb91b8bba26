package nearest

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	// A quick run may take quickTime, or quickShare of the suite if that is more, but at most longestTime.
	quickTime   = 3 * time.Second
	quickShare  = 0.12
	longestTime = 30 * time.Second
	// guessedTime is that of a test file in a suite that has never run.
	guessedTime = 500 * time.Millisecond
	// alwaysRun is how many failed files, and how many changes' own tests, run whatever they cost.
	alwaysRun = 8
	// maxChosen keeps a command line short.
	maxChosen = 100
)

// ranking is the tests of one change.
type ranking struct {
	weight float64
	scores scores
}

// choose takes the failed tests, the best test of each recent change, and then the best of the rest that fit in the time.
func (p *project) choose(failed []string, rankings []ranking) []string {
	total := scores{}
	var firsts []*file
	for _, r := range rankings {
		for test, score := range r.scores {
			total[test] += r.weight * score
		}
		if len(r.scores) > 0 && r.weight > olderWeight {
			firsts = append(firsts, slices.MinFunc(slices.Collect(maps.Keys(r.scores)), r.scores.compare))
		}
	}
	var again []*file
	for _, name := range failed {
		if test := p.byPath[name]; test != nil && test.isTest {
			again = append(again, test)
		}
	}
	slices.SortFunc(again, total.compare)

	b := p.newBudget()
	again = b.take(again, alwaysRun)
	// Old failures must not keep the tests of a new edit from running.
	b.left = max(b.left, b.whole/2)
	near := b.take(firsts, alwaysRun)
	near = append(near, b.take(slices.SortedFunc(maps.Keys(total), total.compare), 0)...)
	slices.SortFunc(near, total.compare)

	var chosen []string
	for _, test := range slices.Concat(again, near) {
		chosen = append(chosen, test.path)
		for _, other := range b.units[p.unitOf(test)] {
			if other != test {
				chosen = append(chosen, other.path)
			}
		}
	}
	return chosen
}

// compare puts the higher score first.
func (s scores) compare(a, b *file) int {
	return cmp.Or(cmp.Compare(s[b], s[a]), strings.Compare(a.path, b.path))
}

// unitOf names what runs when a test is chosen.
func (p *project) unitOf(test *file) string {
	if p.ByFolder {
		return path.Dir(test.path)
	}
	return test.path
}

// budget hands out shares of the suite's time.
type budget struct {
	*project
	units       map[string][]*file
	costs       map[string]float64
	taken       map[string]bool
	whole, left float64
}

// newBudget estimates that half of a suite's time goes to starting its units, and half by their size.
func (p *project) newBudget() *budget {
	b := &budget{project: p, units: map[string][]*file{}, costs: map[string]float64{}, taken: map[string]bool{}}
	bytes, read := 1, 1
	for _, test := range p.tests {
		b.units[p.unitOf(test)] = append(b.units[p.unitOf(test)], test)
		if test.isRead {
			bytes, read = bytes+len(test.text), read+1
		}
	}
	allBytes := float64(bytes) * max(1, float64(len(p.tests))/float64(read))
	for unit, tests := range b.units {
		b.costs[unit] = 0.5 / float64(len(b.units))
		for _, test := range tests {
			b.costs[unit] += 0.5 * float64(len(test.text)) / allBytes
		}
	}
	suite := cmp.Or(p.SuiteTime, guessedTime*time.Duration(len(p.tests)+1)).Seconds()
	b.whole = min(max(quickTime.Seconds(), quickShare*suite), longestTime.Seconds()) / suite
	b.left = b.whole
	return b
}

// take returns the tests that fit, with one for each unit. The first few always do.
func (b *budget) take(tests []*file, always int) []*file {
	var taken []*file
	for _, test := range tests {
		unit := b.unitOf(test)
		if !b.taken[unit] && (len(taken) < always || b.costs[unit] <= b.left && len(b.taken) < maxChosen) {
			b.taken[unit] = true
			b.left -= b.costs[unit]
			taken = append(taken, test)
		}
	}
	return taken
}
