// Package pattern provides regular expressions that reject most lines without running package regexp.
// Each line of output is tested against dozens, for which regexp alone would need minutes per 300 MB.
package pattern

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/verify/verify/internal/lazyre"
)

// Pattern is a regular expression that is compiled on first use. It never matches the empty string.
type Pattern struct {
	source   string
	Regexp   func() *regexp.Regexp
	analyzed sync.Once
	// badFirstBytes has a bit for each first byte that is known to rule out a match.
	badFirstBytes [4]atomic.Uint64
	// A matching text must contain one of literals, if there are any.
	literals []string
	dfa      *dfa
}

// New returns a pattern in the syntax of package regexp.
func New(source string) *Pattern {
	return &Pattern{source: source, Regexp: lazyre.New(source)}
}

// OneOf returns a pattern that matches any of the forms at the start of a text.
func OneOf(forms ...string) *Pattern {
	return New(`^(?:` + strings.Join(forms, "|") + `)`)
}

// Find returns the match and its groups, or nil.
func (p *Pattern) Find(text string) []string {
	if !p.mayMatch(text) {
		return nil
	}
	return p.Regexp().FindStringSubmatch(text)
}

// Matches reports whether text contains a match.
func (p *Pattern) Matches(text string) bool {
	return p.mayMatch(text) && p.Regexp().MatchString(text)
}

// Group returns the first non-empty group of the match, or "".
func (p *Pattern) Group(text string) string {
	if m := p.Find(text); m != nil {
		return cmp.Or(m[1:]...)
	}
	return ""
}

// Replace replaces every match, as Regexp.ReplaceAllString does.
func (p *Pattern) Replace(text, with string) string {
	if !p.mayMatch(text) {
		return text
	}
	return p.Regexp().ReplaceAllString(text, with)
}

// mayMatch tests the cheapest things first: the first byte, the next few bytes, the literals, then the whole text.
func (p *Pattern) mayMatch(text string) bool {
	return text != "" && p.badFirstBytes[text[0]/64].Load()>>(text[0]%64)&1 == 0 && p.prefilter(text)
}

// quickScanBytes is enough bytes to reject most lines.
const quickScanBytes = 6

func (p *Pattern) prefilter(text string) bool {
	p.analyzed.Do(p.analyze)
	state, rest := p.dfa.run(p.dfa.start, text, 1)
	if state.decided && !state.accepts {
		p.badFirstBytes[text[0]/64].Or(1 << (text[0] % 64))
	}
	state, rest = p.dfa.run(state, rest, quickScanBytes)
	if !state.decided && (p.literals == nil || slices.ContainsFunc(p.literals, func(literal string) bool { return strings.Contains(text, literal) })) {
		state, rest = p.dfa.run(state, rest, len(rest))
	}
	return state.accepts && (state.decided || rest == "")
}

func (p *Pattern) analyze() {
	tree, _ := syntax.Parse(p.source, syntax.Perl) // lazyre checks the syntax in every test
	tree = tree.Simplify()
	program, _ := syntax.Compile(tree)
	p.literals, p.dfa = requiredLiterals(tree), newDFA(program)
}

// requiredLiterals returns strings of which every match contains at least one, or nil.
func requiredLiterals(tree *syntax.Regexp) []string {
	var literals []string
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase == 0 {
			literals = []string{string(tree.Rune)}
		}
	case syntax.OpCapture, syntax.OpPlus:
		literals = requiredLiterals(tree.Sub[0])
	case syntax.OpConcat:
		for _, part := range tree.Sub {
			if found := requiredLiterals(part); shortest(found) > shortest(literals) {
				literals = found
			}
		}
	case syntax.OpAlternate:
		for _, branch := range tree.Sub {
			found := requiredLiterals(branch)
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
