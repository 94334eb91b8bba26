package explain

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

// valueLabel matches the word before a value that a message prints in full, with any marks around it.
var valueLabel = pattern.New(`(?im)(?:^[ \t]*(?:[-=*#>]{2,} ?)?|[,;:]? )(?:but |and )?(?:(want(?:ed)?|expect(?:ed)?|golden)|(got|actual|received|found|have|obtained))(?:(?: [a-z]+)?(?::| ?[-=*#<]{2,}:?$)| =)?(?:[ \t]*\n| |\t)`)

const (
	maxLabels = 8
	// Values of up to shortValue lines are shown whole. Longer ones are reduced to the lines that differ.
	shortValue = 4
)

// valuePair is a message that prints the expected and the actual value, in either order.
type valuePair struct {
	before, after string
	// labels are as the message has them, and words are the label's word alone.
	labels, words [2]string
	values        [2][]string
}

// findValues finds two labelled values that need more than a line each, or differ only in white space.
func findValues(lines []text.Line) (best valuePair, ok bool) {
	if !slices.ContainsFunc(lines, func(l text.Line) bool { return text.ContainsAny(l.Text, "ant", "xpect", "WANT", "EXPECT", "olden") }) || hasDiffHeader(lines) {
		return best, false
	}
	s := lines[0].Raw[lines[0].Indent:] + "\n" + strings.Join(dedent(rawTexts(lines[1:])), "\n") + "\n"
	labels, bestScore := valueLabel.Regexp().FindAllStringSubmatchIndex(s, maxLabels), 0
	for j, second := range labels {
		firsts := slices.DeleteFunc(slices.Clone(labels[:j]), func(first []int) bool { return first[2] >= 0 == (second[2] >= 0) })
		if at := strings.Index(s[:second[0]], " =\n"); at >= 0 && second[2] >= 0 {
			firsts = append(firsts, []int{at, at + len(" =\n"), -1, -1, at, at}) // Go's "f(x) = …, want …"
		}
		for _, first := range firsts {
			if pair := newValuePair(s, first, second); pair.score() > bestScore {
				best, bestScore = pair, pair.score()
			}
		}
	}
	return best, bestScore > 0
}

func newValuePair(s string, first, second []int) valuePair {
	pair := valuePair{before: s[:first[0]]}
	for i, label := range [][]int{first, second} {
		pair.labels[i], pair.words[i] = s[label[0]:label[1]], s[max(label[2], label[4]):max(label[3], label[5])]
	}
	if pair.words[0] == "" {
		pair.words[0] = "got"
	}
	a, b := splitValue(s[first[1]:second[0]]), splitValue(s[second[1]:])
	// The message goes on where the second value's indent ends, or after its line if the first has only one.
	end := slices.IndexFunc(b, func(line string) bool {
		return line != "" && indentOf(line) == 0 && indentOf(b[0]) > 0 && !slices.ContainsFunc(a, func(line string) bool { return line != "" && indentOf(line) == 0 })
	})
	if len(a) == 1 && !pair.endsLine(1) {
		end = 1
	}
	if end > 0 {
		b, pair.after = splitValue(strings.Join(b[:end], "\n")), strings.Join(b[end:], "\n")
	}
	pair.values = [2][]string{a, b}
	return pair
}

func splitValue(s string) []string {
	return strings.Split(strings.TrimRight(s, "\n"), "\n")
}

func (pair valuePair) endsLine(side int) bool {
	return strings.HasSuffix(pair.labels[side], "\n")
}

// score is higher the more lines the values share. It is 0 if they need no special layout, or if the labels
// may be words of a sentence.
func (pair valuePair) score() int {
	a, b := pair.values[0], pair.values[1]
	if len(a) == 1 && len(b) == 1 {
		isAligned := len(strings.TrimLeft(pair.labels[0], ",;: "))+indentOf(a[0]) == len(strings.TrimLeft(pair.labels[1], ",;: "))+indentOf(b[0])
		isSame := a[0] == b[0] || isAligned && strings.TrimLeft(a[0], " ") == strings.TrimLeft(b[0], " ")
		if !isSame && pair.differsOnlyInSpace() && len(a[0]) <= LongValue && !isQuoted(a[0]) {
			return 1
		}
		return 0
	}
	isLabelled := func(line string) bool { return labelledValue.Matches(strings.TrimSpace(line)) }
	areBlocks := pair.endsLine(0) && pair.endsLine(1)
	if !areBlocks && slices.ContainsFunc(slices.Concat(a, b), isLabelled) || strings.HasPrefix(squeeze(a[0]), "-") && strings.HasPrefix(squeeze(b[0]), "+") {
		return 0
	}
	shared, inFirst := 0, map[string]bool{}
	for _, line := range a {
		inFirst[squeeze(line)] = true
	}
	for _, line := range b {
		if line = squeeze(line); line != "" && inFirst[line] {
			shared, inFirst[line] = shared+1, false
		}
	}
	if areBlocks {
		shared++
	}
	return shared
}

func (pair valuePair) differsOnlyInSpace() bool {
	return squeeze(pair.values[0]...) == squeeze(pair.values[1]...)
}

// isShort reports whether the values are best shown whole.
func (pair valuePair) isShort() bool {
	all := slices.Concat(pair.values[:]...)
	return len(all) <= 2*shortValue && !pair.differsOnlyInSpace() && !slices.ContainsFunc(all, func(s string) bool { return len(s) > LongValue })
}

// whole returns each label and the lines of its value, with their indents.
func (pair valuePair) whole() []string {
	values, n := dedent(slices.Concat(pair.values[:]...)), len(pair.values[0])
	for i, s := range values {
		values[i] = "  " + s
	}
	return slices.Concat([]string{pair.words[0] + ":"}, values[:n], []string{pair.words[1] + ":"}, values[n:])
}

// asDiff returns the values as the lines of a diff.
func (pair valuePair) asDiff() []text.Line {
	if slices.Equal(pair.values[0], pair.values[1]) {
		return []text.Line{text.NewLine(valuesDiffer + " (" + endingsNote + ")")}
	}
	return lineDiff(pair.words[0], pair.words[1], pair.values[0], pair.values[1])
}

// WithValues appends a report's separate expected and actual values to a message, unless the message has a diff.
func WithValues(message, expected, actual []text.Line) []text.Line {
	switch {
	case len(actual) == 0 && len(expected) != 1 || slices.ContainsFunc(message, func(l text.Line) bool { return IsDiffLine(l.Text) }):
		return message
	case len(expected) == 1 && len(actual) == 1 && expected[0].Text == "true" && actual[0].Text == "false" && len(message) > 0:
		return message
	case len(expected) == 0 && len(actual) == 1:
		return append(slices.Clip(message), text.NewLine("actual: "+actual[0].Text)) // Node omits an expected value that is a RegExp
	case len(actual) == 0:
		return append(slices.Clip(message), text.NewLine("expected: "+expected[0].Text)) // Node omits undefined
	case len(expected) == 1 && len(actual) == 1:
		return append(slices.Clip(message), text.NewLine("expected: "+expected[0].Text), text.NewLine("actual: "+actual[0].Text))
	}
	unescaped := func(lines []text.Line) []string {
		return strings.Split(strings.ReplaceAll(strings.Join(dedent(rawTexts(lines)), "\n"), `\"`, `"`), "\n")
	}
	return slices.Concat(message, lineDiff("expected", "actual", unescaped(expected), unescaped(actual)))
}

func rawTexts(lines []text.Line) []string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.Raw
	}
	return texts
}

func indentOf(s string) int {
	return text.NewLine(s).Indent
}

// dedent removes the indent that all lines with text share.
func dedent(texts []string) []string {
	indent := math.MaxInt
	for _, s := range texts {
		if n := indentOf(s); n < len(s) {
			indent = min(indent, n)
		}
	}
	for i, s := range texts {
		if indent < math.MaxInt {
			texts[i] = strings.ToValidUTF8(s[min(indent, len(s)):], "")
		}
	}
	return texts
}

// squeeze joins texts and removes all their white space.
func squeeze(texts ...string) string {
	return strings.Join(strings.Fields(strings.Join(texts, "")), "")
}

// isQuoted reports whether a value is a string literal whose white space can be seen.
func isQuoted(s string) bool {
	s = strings.TrimSpace(s)
	return s != "" && strings.IndexByte("\"'`", s[0]) >= 0 && !strings.Contains(s, "\t")
}

// showSpace quotes the lines of a change that is only in white space, unless they are string literals that show it.
func showSpace(texts []string) []string {
	trimmed := map[string]bool{}
	for _, s := range texts {
		trimmed[strings.TrimSpace(s)] = true
	}
	if len(trimmed) == len(texts) && !slices.ContainsFunc(texts, func(s string) bool { return !isQuoted(s) }) {
		return dedent(texts)
	}
	for i, s := range texts {
		texts[i] = strconv.Quote(s)
	}
	return texts
}
