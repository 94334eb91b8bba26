// Package similar compares the messages of failures, to tell those that only hold other values from those
// that say something else.
package similar

import (
	"slices"
	"strings"
	"unicode"

	"github.com/verify/verify/internal/lazyre"
)

// Up to maxExamples texts are all shown, because counting two would save only a line.
const maxExamples = 4

// Examples returns the indexes, in order, of the texts that stand for all: the first, and those whose form is
// unusual, or else the last. names, if not nil, names each text, and an unusual name counts too.
func Examples(texts, names []string) []int {
	var distinct []int
	seen := map[string]bool{}
	for i, s := range texts {
		if !seen[s] {
			seen[s], distinct = true, append(distinct, i)
		}
	}
	if len(distinct) <= maxExamples {
		return distinct
	}
	chosen := addUnusual([]int{0}, distinct, formsOf(texts))
	if names != nil {
		chosen = addUnusual(chosen, distinct, formsOf(names))
	}
	if len(chosen) == 1 {
		chosen = addUnusual(chosen, distinct, commonWords(texts))
		chosen = chosen[:min(len(chosen), 2)]
	}
	if len(chosen) == 1 {
		chosen = append(chosen, distinct[len(distinct)-1])
	}
	slices.Sort(chosen)
	return chosen
}

// addUnusual adds a candidate of each form that is not chosen yet, rarest first. Among many forms of
// which none has half of the texts, none is unusual.
func addUnusual(chosen, candidates []int, forms []string) []int {
	sizes, largest := map[string]int{}, 0
	for _, form := range forms {
		sizes[form]++
		largest = max(largest, sizes[form])
	}
	if 2*largest < len(forms) && len(sizes) > maxExamples || len(sizes) > 2*maxExamples {
		return chosen
	}
	candidates = slices.Clone(candidates)
	slices.SortStableFunc(candidates, func(a, b int) int { return sizes[forms[a]] - sizes[forms[b]] })
	for _, i := range candidates {
		if len(chosen) < maxExamples && !slices.ContainsFunc(chosen, func(j int) bool { return forms[j] == forms[i] }) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// formsOf reduces each text to a sequence of its common words, with a mark for each value and each rare word.
func formsOf(texts []string) []string {
	all, counts := make([][]string, len(texts)), map[string]int{}
	for i, s := range texts {
		all[i] = strings.FieldsFunc(value().ReplaceAllString(s, " 0 "), isSeparator)
		for _, word := range slices.Compact(slices.Sorted(slices.Values(all[i]))) {
			counts[word]++
		}
	}
	forms := make([]string, len(texts))
	for i, sequence := range all {
		for j, word := range sequence {
			if 3*counts[word] <= len(texts) && word != "0" {
				sequence[j] = "?"
			}
		}
		forms[i] = strings.Join(sequence, " ")
	}
	return forms
}

// commonWords reduces each text to those of its words and numbers that most of the texts have.
func commonWords(texts []string) []string {
	all, counts := make([][]string, len(texts)), map[string]int{}
	for i, s := range texts {
		all[i] = words(s)
		for _, word := range all[i] {
			counts[word]++
		}
	}
	forms := make([]string, len(texts))
	for i := range all {
		forms[i] = strings.Join(slices.DeleteFunc(all[i], func(word string) bool { return counts[word]*4 < len(texts)*3 }), " ")
	}
	return forms
}

func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// words returns the distinct words and numbers of s, sorted.
func words(s string) []string {
	all := strings.FieldsFunc(s, isSeparator)
	slices.Sort(all)
	return slices.Compact(all)
}

var value = lazyre.New(`"(?:[^"\\]|\\.)*"|\B'(?:[^'\\]|\\.)*'|` + "`[^`]*`|‘[^’]*’" + `|\[[^\]]*\]|\{[^}]*\}|-?[\pL_]*\d[\w.]*`)

// Wording returns s without its numbers and its quoted or bracketed values.
func Wording(s string) string {
	return strings.Join(strings.Fields(value().ReplaceAllString(s, " ")), " ")
}

// maxTopics is the most topics that Topics tells apart. More than that are values, such as unquoted texts.
const maxTopics = 8

// Topics numbers the messages, so that two with hardly a word in common get different numbers. It ignores
// the clauses with which all start, such as those of a wrapped error.
func Topics(messages []string) []int {
	wordings := make([]string, len(messages))
	for i, s := range messages {
		wordings[i] = Wording(s)
	}
	topics, start := make([]int, len(messages)), sharedClauses(wordings)
	var firsts []string
	for i, s := range wordings {
		if topics[i] = slices.IndexFunc(firsts, func(first string) bool { return areRelated(first, s[start:]) }); topics[i] >= 0 {
			continue
		}
		if len(firsts) == maxTopics {
			return make([]int, len(messages))
		}
		topics[i], firsts = len(firsts), append(firsts, s[start:])
	}
	return topics
}

// sharedClauses returns the length of the longest start that ends in ": " and that all texts have.
func sharedClauses(texts []string) (n int) {
	for {
		next := strings.Index(texts[0][n:], ": ")
		end := n + next + len(": ")
		if next < 0 || slices.ContainsFunc(texts, func(s string) bool { return !strings.HasPrefix(s, texts[0][:end]) }) {
			return n
		}
		n = end
	}
}

// areRelated reports whether two wordings start alike, or share a third of the shorter one's words. A single
// word may be a value.
func areRelated(a, b string) bool {
	const start = 6
	inA, inB, shared := words(a), words(b), 0
	for _, word := range inA {
		if _, found := slices.BinarySearch(inB, word); found {
			shared++
		}
	}
	fewest := min(len(inA), len(inB))
	return fewest < 2 || 3*shared >= fewest || len(a) > start && strings.HasPrefix(b, a[:start])
}

var (
	class          = lazyre.New(`^(?:\*\* \(|Uncaught |Unhandled )?((?:[\w$]+(?:\.|::|\\))*(?:[A-Z]\w*)?(?:Error|Exception|Failure|Failed|Exit|Interrupt|Warning|Timeout)\w*|(?:[\w$]+(?:\.|::|\\))+[A-Z]\w*|panic|fatal error)(?: \[\w+\])?(?:[:)]|$)`)
	assertionClass = lazyre.New(`Assert|Expectation|Comparison|Failures?(?:Error)?$|^Failed$`)
)

// Class returns the class of the exception with which a message starts, such as "KeyError". It returns ""
// if there is none, or if it is that of a failed assertion.
func Class(message string) string {
	m := class().FindStringSubmatch(message[:min(len(message), 200)])
	if m == nil || assertionClass().MatchString(m[1]) {
		return ""
	}
	return m[1]
}
