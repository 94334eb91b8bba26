// Package similar compares the messages of failures, to tell those that only hold other values from those
// that say something else.
package similar

import (
	"slices"
	"strings"
	"unicode"

	"github.com/verify/verify/internal/lazyre"
)

const (
	maxExamples = 3
	// Three texts of up to shortTexts bytes together are all shown, because counting the third would save nothing.
	shortTexts = 360
)

// Examples returns the indexes, in order, of the texts that stand for all: the first, and the one least like
// the rest or else the last. It adds a third whose wording is rare.
func Examples(texts []string) []int {
	var distinct []int
	seen, size := map[string]bool{}, 0
	for i, s := range texts {
		if !seen[s] {
			seen[s], distinct, size = true, append(distinct, i), size+len(s)
		}
	}
	if len(distinct) < maxExamples || len(distinct) == maxExamples && size <= shortTexts {
		return distinct
	}
	wordings := make([]string, len(texts))
	for i, s := range texts {
		wordings[i] = Wording(s)
	}
	chosen := unusual(wordings, distinct, maxExamples)
	if len(chosen) == 1 {
		chosen = unusual(texts, distinct, 2)
	}
	if len(chosen) == 1 {
		chosen = append(chosen, distinct[len(distinct)-1])
	}
	slices.Sort(chosen)
	return chosen
}

// unusual returns the first candidate and others of another form, rarest first, up to a limit.
func unusual(texts []string, candidates []int, limit int) []int {
	forms, sizes := formsOf(texts), map[string]int{}
	for _, form := range forms {
		sizes[form]++
	}
	chosen, others := []int{candidates[0]}, slices.Clone(candidates[1:])
	slices.SortStableFunc(others, func(a, b int) int { return sizes[forms[a]] - sizes[forms[b]] })
	for _, i := range others {
		isNew := !slices.ContainsFunc(chosen, func(j int) bool { return forms[j] == forms[i] })
		if isRare := sizes[forms[i]]*5 <= len(texts); isNew && (len(chosen) == 1 || isRare && len(chosen) < limit) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// formsOf reduces each text to those of its words that most of the texts have.
func formsOf(texts []string) []string {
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

// words returns the distinct words and numbers of s, sorted.
func words(s string) []string {
	all := strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slices.Sort(all)
	return slices.Compact(all)
}

var value = lazyre.New(`"(?:[^"\\]|\\.)*"|\B'(?:[^'\\]|\\.)*'|` + "`[^`]*`|‘[^’]*’" + `|\[[^\]]*\]|\{[^}]*\}|-?[\pL_]*\d[\w.]*`)

// Wording returns s without its numbers and its quoted or bracketed values.
func Wording(s string) string {
	return strings.Join(strings.Fields(value().ReplaceAllString(s, " ")), " ")
}

// maxTopics is the most topics that Topics tells apart. More than that are values, such as unquoted names.
const maxTopics = 3

// Topics numbers the messages, so that two with hardly a word in common get different numbers.
func Topics(messages []string) []int {
	topics := make([]int, len(messages))
	var firsts []string
	for i, s := range messages {
		own := strings.TrimLeft(Wording(strings.TrimPrefix(s, Class(s))), ": ")
		if topics[i] = slices.IndexFunc(firsts, func(first string) bool { return areRelated(first, own) }); topics[i] >= 0 {
			continue
		}
		if len(firsts) == maxTopics {
			return make([]int, len(messages))
		}
		topics[i], firsts = len(firsts), append(firsts, own)
	}
	return topics
}

// areRelated reports whether two wordings start alike, or share a third of the shorter one's words.
func areRelated(a, b string) bool {
	const start = 6
	if len(a) > start && strings.HasPrefix(b, a[:start]) {
		return true
	}
	inA, inB, shared := words(a), words(b), 0
	for _, word := range inA {
		if _, found := slices.BinarySearch(inB, word); found {
			shared++
		}
	}
	return 3*shared >= min(len(inA), len(inB))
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
