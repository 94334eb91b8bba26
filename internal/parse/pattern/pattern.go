package pattern

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/verify/verify/internal/lazyre"
)

// pattern is a regular expression that turns most lines down without running.
// Every line meets dozens, and package regexp would need minutes for 300 MB.
type Pattern struct {
	source   string
	Regexp   func() *regexp.Regexp
	analyzed sync.Once
	// refused has a bit for each first byte that is known to rule out a match.
	badFirstBytes [4]atomic.Uint64
	// clues are literals of which a matching text must hold one.
	literals []string
	dfa      *dfa
}

func New(source string) *Pattern {
	return &Pattern{source: source, Regexp: lazyre.New(source)}
}

// oneOf matches a text that starts with any of the forms.
func OneOf(forms ...string) *Pattern {
	return New(`^(?:` + strings.Join(forms, "|") + `)`)
}

// find returns the match and its groups, or nil. Empty text never matches.
func (p *Pattern) Find(text string) []string {
	if !p.mayMatch(text) {
		return nil
	}
	return p.Regexp().FindStringSubmatch(text)
}

func (p *Pattern) Matches(text string) bool {
	return p.mayMatch(text) && p.Regexp().MatchString(text)
}

// group returns the first group that matched something.
func (p *Pattern) Group(text string) string {
	for i, group := range p.Find(text) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}

func (p *Pattern) Replace(text, with string) string {
	if !p.mayMatch(text) {
		return text
	}
	return p.Regexp().ReplaceAllString(text, with)
}

// mayMatch makes the cheapest tests first: the first byte, a glance, the clues, and then the whole text.
func (p *Pattern) mayMatch(text string) bool {
	return text != "" && p.badFirstBytes[text[0]/64].Load()>>(text[0]%64)&1 == 0 && p.prefilter(text)
}

// glance is how many bytes turn down most lines.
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
	tree, _ := syntax.Parse(p.source, syntax.Perl) // lazyre vouches for it
	tree = tree.Simplify()
	program, _ := syntax.Compile(tree)
	p.literals, p.dfa = requiredLiterals(tree), newDFA(program)
}

// literalsOf returns strings of which every match holds one, or nil.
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
