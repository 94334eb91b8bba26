package parse

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/verify/verify/internal/lazyre"
)

// pattern is a regular expression that turns most lines down without running.
// Every line meets dozens, and package regexp would need minutes for 300 MB.
type pattern struct {
	source   string
	compiled func() *regexp.Regexp
	studied  sync.Once
	// refused has a bit for each first byte that is known to rule out a match.
	refused [4]atomic.Uint64
	// clues are literals of which a matching text must hold one.
	clues []string
	sieve *sieve
}

func re(source string) *pattern {
	return &pattern{source: source, compiled: lazyre.New(source)}
}

// oneOf matches a text that starts with any of the forms.
func oneOf(forms ...string) *pattern {
	return re(`^(?:` + strings.Join(forms, "|") + `)`)
}

// find returns the match and its groups, or nil. Empty text never matches.
func (p *pattern) find(text string) []string {
	if !p.mayMatch(text) {
		return nil
	}
	return p.compiled().FindStringSubmatch(text)
}

func (p *pattern) matches(text string) bool {
	return p.mayMatch(text) && p.compiled().MatchString(text)
}

// group returns the first group that matched something.
func (p *pattern) group(text string) string {
	for i, group := range p.find(text) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}

func (p *pattern) replace(text, with string) string {
	if !p.mayMatch(text) {
		return text
	}
	return p.compiled().ReplaceAllString(text, with)
}

// mayMatch makes the cheapest tests first: the first byte, a glance, the clues, and then the whole text.
func (p *pattern) mayMatch(text string) bool {
	return text != "" && p.refused[text[0]/64].Load()>>(text[0]%64)&1 == 0 && p.sift(text)
}

// glance is how many bytes turn down most lines.
const glance = 6

func (p *pattern) sift(text string) bool {
	p.studied.Do(p.study)
	state, rest := p.sieve.run(p.sieve.start, text, 1)
	if state.decided && !state.passes {
		p.refused[text[0]/64].Or(1 << (text[0] % 64))
	}
	state, rest = p.sieve.run(state, rest, glance)
	if !state.decided && (p.clues == nil || holdsAny(text, p.clues...)) {
		state, rest = p.sieve.run(state, rest, len(rest))
	}
	return state.passes && (state.decided || rest == "")
}

func (p *pattern) study() {
	tree, _ := syntax.Parse(p.source, syntax.Perl) // lazyre vouches for it
	tree = tree.Simplify()
	program, _ := syntax.Compile(tree)
	p.clues, p.sieve = literalsOf(tree), newSieve(program)
}

// literalsOf returns strings of which every match holds one, or nil.
func literalsOf(tree *syntax.Regexp) []string {
	var literals []string
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase == 0 {
			literals = []string{string(tree.Rune)}
		}
	case syntax.OpCapture, syntax.OpPlus:
		literals = literalsOf(tree.Sub[0])
	case syntax.OpConcat:
		for _, part := range tree.Sub {
			if found := literalsOf(part); shortest(found) > shortest(literals) {
				literals = found
			}
		}
	case syntax.OpAlternate:
		for _, branch := range tree.Sub {
			found := literalsOf(branch)
			if found == nil {
				return nil
			}
			literals = append(literals, found...)
		}
	}
	return literals
}

func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

func holdsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

func startsWithAny(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// number is zero for what is no number, or too large to count anything.
func number(digits string) int {
	if digits == "" {
		return 0 // common, and an error is costly
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}
