package nearest

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// A term's weight is 1 for the definition that holds a changed line. These scale it for others.
const (
	outerWeight     = 0.5
	lineWeight      = 0.5
	conditionWeight = 0.3
	callerWeight    = 0.45
	partWeight      = 0.9
)

const (
	maxTerms   = 40
	callerHops = 4
	// A name that more files use is too common to follow.
	maxCallerFiles = 30
)

// term is a word that a test of a change is likely to hold.
type term struct {
	word   string
	weight float64
	// home is the file that defines the word. It is nil for a word that is only used.
	home *file
}

// terms keeps the greatest weight of each word.
type terms map[string]term

func (ts terms) add(t term) {
	if old := ts[t.word]; t.weight > old.weight && len(t.word) > 1 && !isKeyword(t.word) {
		ts[t.word] = term{t.word, t.weight, cmp.Or(t.home, old.home)}
	}
}

// addEnclosing adds the definitions around a line. A method that many classes have says less than its class.
func (ts terms) addEnclosing(names []string, weight float64, home *file) {
	for _, name := range names {
		namesakes := float64(max(1, home.definitions(name)))
		ts.add(term{name, weight / namesakes, home})
		weight *= 1 - (1-outerWeight)/namesakes
	}
}

func (ts terms) addWords(line string, weight float64) {
	for word := range words(line[:min(len(line), 300)]) {
		ts.add(term{word, weight, nil})
	}
}

func (ts terms) heaviest(n int) []term {
	sorted := slices.SortedFunc(maps.Values(ts), func(a, b term) int { return cmp.Or(cmp.Compare(b.weight, a.weight), strings.Compare(a.word, b.word)) })
	return sorted[:min(n, len(sorted))]
}

// changedTerms returns the words on the changed lines, and the definitions around them. With no
// earlier text to compare, it returns all that the file defines.
func changedTerms(f *file, before string) terms {
	ts := terms{}
	now := f.outlined()
	if before == "" || before == f.text {
		for line, parent := range now.parents {
			if len(ts) < maxLines && (parent < 0 || now.parents[parent] < 0) {
				ts.add(term{now.defined(line), outerWeight, f})
			}
		}
		return ts
	}
	old := newOutline(before)
	for _, pair := range [][2]*outline{{now, old}, {old, now}} {
		o := pair[0]
		for _, line := range linesOnlyIn(o.lines, pair[1].lines) {
			ts.addEnclosing(o.enclosing(line), 1, f)
			ts.addWords(o.lines[line], lineWeight)
			// The conditions that lead to a line name the option or case that it is for.
			for parent, weight := o.parents[line], conditionWeight; parent >= 0 && o.defined(parent) == ""; parent, weight = o.parents[parent], weight*0.9 {
				ts.addWords(o.lines[parent], weight)
			}
		}
	}
	return ts
}

// withCallers adds the definitions that use the changed ones, and those that use these, with falling
// weights. A test seldom names a private function, but it does name what calls it.
func (p *project) withCallers(changed terms, reach map[*file]float64) []term {
	all := changed.heaviest(maxTerms)
	seen := map[string]bool{}
	for hop, last := 0, all; hop < callerHops; hop++ {
		callers := terms{}
		for _, t := range last {
			if seen[t.word] = true; t.home != nil {
				p.addCallers(callers, t, reach)
			}
		}
		maps.DeleteFunc(callers, func(word string, _ term) bool { return seen[word] })
		last = callers.heaviest(maxTerms / 2)
		all = append(all, last...)
	}
	return all
}

func (p *project) addCallers(callers terms, callee term, reach map[*file]float64) {
	users := slices.DeleteFunc(slices.Clone(p.mentioning(callee.word)), func(m mention) bool { return m.file.isTest && m.file != callee.home || reach[m.file] == 0 })
	if len(users) > maxCallerFiles {
		users = []mention{{callee.home, 1}}
	}
	for _, user := range users {
		weight := callee.weight * callerWeight
		if user.file != callee.home {
			weight /= math.Sqrt(float64(len(users)))
		}
		o, uses := user.file.outlined(), 0
		for offset := range occurrences(user.file.text, callee.word) {
			if line := o.lineAt(offset); !isComment(strings.TrimSpace(o.lines[line])) && o.defined(line) != callee.word {
				callers.addEnclosing(o.enclosing(line), weight, user.file)
			}
			if uses++; uses == maxCounted {
				break
			}
		}
	}
}

// withParts adds the words of which the defined names are made, for tests often reach DateSchema through date().
func withParts(all []term) []term {
	parts := terms{}
	for _, t := range all {
		if t.home != nil {
			for _, part := range splitName(t.word) {
				parts.add(term{part, t.weight * partWeight, nil})
			}
		}
	}
	for _, t := range all {
		if parts[t.word].weight <= t.weight {
			delete(parts, t.word)
		}
	}
	return slices.Concat(all, parts.heaviest(maxTerms/2))
}
