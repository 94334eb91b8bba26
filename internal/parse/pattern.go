package parse

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/verify/verify/internal/lazyre"
)

// pattern is a regular expression that turns most lines down without running.
// Every line meets dozens, and package regexp would need minutes for 300 MB.
type pattern struct {
	source   string
	compiled func() *regexp.Regexp
	studied  sync.Once
	// first holds the bytes that a matching text can start with, and clues
	// literals of which it must hold one.
	first [256]bool
	clues []string
}

func re(source string) *pattern {
	return &pattern{source: source, compiled: lazyre.New(source)}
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

func (p *pattern) mayMatch(text string) bool {
	p.studied.Do(p.study)
	if text == "" || !p.first[text[0]] {
		return false
	}
	return p.clues == nil || holdsAny(text, p.clues...)
}

func (p *pattern) study() {
	tree, _ := syntax.Parse(p.source, syntax.Perl) // lazyre vouches for it
	tree = tree.Simplify()
	p.clues = literalsOf(tree)
	program, _ := syntax.Compile(tree)
	if program.StartCond()&syntax.EmptyBeginText == 0 {
		for b := range p.first {
			p.first[b] = true
		}
		return
	}
	p.markFirst(program, uint32(program.Start), map[uint32]bool{})
}

func (p *pattern) markFirst(program *syntax.Prog, at uint32, visited map[uint32]bool) {
	if visited[at] {
		return
	}
	visited[at] = true
	switch step := program.Inst[at]; step.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		p.markFirst(program, step.Arg, visited)
		p.markFirst(program, step.Out, visited)
	case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
		p.markFirst(program, step.Out, visited)
	default:
		for b := range p.first {
			p.first[b] = p.first[b] || b >= utf8.RuneSelf || step.Op == syntax.InstMatch || step.MatchRune(rune(b))
		}
	}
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
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}
