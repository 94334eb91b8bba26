package checks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// Completion says whether a command got through all that it was asked to check. It is empty if that is not
// known: after a failure in an unknown format, and in the results that older versions stored.
type Completion string

const (
	// Complete means that a failure that is absent did not happen.
	Complete Completion = "complete"
	// CutShort means that some part did not build, load, start or finish.
	CutShort Completion = "cut"
	// Bailed means that the runner was set to stop at a failure, even in the middle of a file.
	Bailed Completion = "bailed"
)

// IsComplete reports whether the run is known to have reached its end. In a partial result, that is the end of the part.
func (r Result) IsComplete() bool {
	return r.Completion == Complete || r.Completion == "" && r.Status == Pass
}

// Unproven says why a failed result may have a fault that it does not list, or is empty.
func (r Result) Unproven() string {
	switch {
	case r.Doubt != "", r.Completion == Complete:
		return r.Doubt
	case len(r.Failures) == 0:
		return "it did not get to its end"
	case r.Status == Error || r.NotRun:
		return "it could not run: " + r.Failures[0].Message
	default:
		return "it did not get to its end: " + r.Failures[0].Message
	}
}

// IsOfScope reports whether the failure is that of a whole file, module or package, such as one that did not load.
func (f Failure) IsOfScope() bool {
	scope := "/" + f.Scope
	return f.Name != "" && (strings.HasSuffix(scope, "/"+f.Name) ||
		strings.Contains(f.Name, ".") && strings.HasSuffix(scope, "/"+strings.ReplaceAll(f.Name, ".", "/")+".py"))
}

var groupHook = lazyre.New(`(?:^|\W)(?:(?:setUp|tearDown)(?:Class|Module)\b|"(?:before|after) (?:all|each)" hook)`)

// IsOfHook reports whether the failure is in the set-up or tear-down of a group of tests, as unittest and Mocha name it.
func (f Failure) IsOfHook() bool {
	return groupHook().MatchString(f.Name)
}

// Roster lists the tests that a runner named, by the Name and Scope that they would have as a Failure.
// It holds only hashes, because every hook call decodes it and a name may hold a secret.
type Roster struct {
	// Tests is a series of words. A word is a hash and its meaning: a test's Outcome, or the scope or
	// table of the tests that follow.
	Tests string `json:"tests,omitempty"`
	// All is set if it has every test that passed, so that one that is absent did not.
	All bool `json:"all,omitempty"`
}

// Outcome is how one test ended.
type Outcome uint8

// The outcomes, and the other meanings of a word. They are stored.
const (
	TestPassed Outcome = iota
	TestFailed
	TestSkipped
	startsScope
	startsTable
)

const (
	wordDigits  = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	wordLength  = 5
	meaningBits = 3
	hashBits    = 6*wordLength - meaningBits
	// maxListed bounds the memory of a roster.
	maxListed = 100_000
)

type listedTest struct {
	scope, table, name uint32
	outcome            Outcome
}

// RosterBuilder collects the tests of a Roster. The zero value is ready to use.
type RosterBuilder struct {
	tests []listedTest
	// Passes and Fails count the tests that were added as passed and as failed.
	Passes, Fails int
}

// Len is the number of entries so far.
func (b *RosterBuilder) Len() int {
	return len(b.tests)
}

// IsFull reports whether Add ignores further tests.
func (b *RosterBuilder) IsFull() bool {
	return len(b.tests) >= maxListed
}

// Add lists a test. With no name, it says that the scope ran to its end.
func (b *RosterBuilder) Add(scope, name string, outcome Outcome) {
	if b.IsFull() {
		return
	}
	b.tests = append(b.tests, listedTest{hashOf(scope), hashOf(TableOf(name)), hashOfTest(name), outcome})
	if outcome == TestPassed && name != "" {
		b.Passes++
	} else if outcome == TestFailed && name != "" {
		b.Fails++
	}
}

// SetScope gives a scope to the entries from an earlier Len on, for a runner that prints it after them.
func (b *RosterBuilder) SetScope(from int, scope string) {
	hash := hashOf(scope)
	for i := from; i < len(b.tests); i++ {
		b.tests[i].scope = hash
	}
}

// Append adds the entries of another builder.
func (b *RosterBuilder) Append(other *RosterBuilder) {
	b.tests, b.Passes = append(b.tests, other.tests[:min(len(other.tests), maxListed-len(b.tests))]...), b.Passes+other.Passes
	b.Fails += other.Fails
}

// Roster encodes the entries. all says that no test that passed was left out.
func (b *RosterBuilder) Roster(all bool) Roster {
	slices.SortFunc(b.tests, func(x, y listedTest) int { return cmp.Or(cmp.Compare(x.scope, y.scope), cmp.Compare(x.table, y.table)) })
	words := make([]byte, 0, wordLength*len(b.tests))
	write := func(hash uint32, meaning Outcome) {
		for word, i := hash<<meaningBits|uint32(meaning), 0; i < wordLength; word, i = word>>6, i+1 {
			words = append(words, wordDigits[word%64])
		}
	}
	var last listedTest
	for _, test := range b.tests {
		if test.scope != last.scope {
			write(test.scope, startsScope)
		}
		if test.table != last.table {
			write(test.table, startsTable)
		}
		write(test.name, test.outcome)
		last = test
	}
	return Roster{Tests: string(words), All: all && !b.IsFull()}
}

// TableOf returns the test of which the name is a row, as in pytest's test_total[2] and Go's TestTotal/two, or "".
func TableOf(name string) string {
	switch {
	case strings.HasSuffix(name, "]"):
		return name[:max(0, strings.IndexByte(name, '['))]
	case strings.HasPrefix(name, "Test"):
		return name[:max(0, strings.LastIndexByte(name, '/'))]
	default:
		return ""
	}
}

// position matches the number of a minitest spec and the line of a Rust doctest, which change with the code above them.
var position = lazyre.New(`#test_\d{4}_| \(line \d+\)$`)

func hashOfTest(name string) uint32 {
	if strings.HasSuffix(name, ")") || strings.Contains(name, "#test_") {
		name = position().ReplaceAllString(name, "#")
	}
	return hashOf(name)
}

// hashOf is FNV-1a, and 0 only for "". It ignores the different ways in which one runner's reporters join
// a suite's title to a test's.
func hashOf(s string) uint32 {
	if s == "" {
		return 0
	}
	hash := uint64(14695981039346656037)
	for i := 0; i < len(s); i++ {
		if s[i] == ' ' && i+1 < len(s) {
			switch rest := s[i+1:]; {
			case strings.HasPrefix(rest, "> "), strings.HasPrefix(rest, "› "):
				i += strings.IndexByte(rest, ' ')
				continue
			case rest[0] == '#', rest[0] == '.', rest[0] == ':':
				continue
			}
		}
		hash = (hash ^ uint64(s[i])) * 1099511628211
	}
	return max(1, uint32((hash^hash>>32)%(1<<hashBits)))
}

// RosterIndex answers questions about a Roster. An empty scope, in a question or in the roster, matches any other.
type RosterIndex struct {
	// anywhere holds the counts over all scopes, under the empty one.
	byScope, anywhere map[listedTest]Counts
}

// Index decodes the roster.
func (r Roster) Index() RosterIndex {
	x := RosterIndex{map[listedTest]Counts{}, map[listedTest]Counts{}}
	var scope, table uint32
	for words := r.Tests; len(words) >= wordLength; words = words[wordLength:] {
		var word uint32
		for i := range wordLength {
			word |= uint32(max(0, strings.IndexByte(wordDigits, words[i]))) << (6 * i)
		}
		switch hash, meaning := word>>meaningBits, Outcome(word%(1<<meaningBits)); {
		case meaning == startsScope:
			scope = hash
		case meaning == startsTable:
			table = hash
		case hash == 0:
			count(x.byScope, listedTest{scope: scope, outcome: startsScope}, meaning)
		default:
			count(x.byScope, listedTest{scope: scope, name: hash}, meaning)
			count(x.anywhere, listedTest{name: hash}, meaning)
			count(x.byScope, listedTest{scope: scope, table: table}, meaning)
			count(x.anywhere, listedTest{table: table}, meaning)
		}
	}
	return x
}

func count(in map[listedTest]Counts, key listedTest, outcome Outcome) {
	c := in[key]
	switch outcome {
	case TestPassed:
		c.Passed++
	case TestFailed:
		c.Failed++
	default:
		c.Skipped++
	}
	in[key] = c
}

// Test counts the outcomes of the tests with this name. exact is set if the roster has them under this very scope.
func (x RosterIndex) Test(scope, name string) (c Counts, exact bool) {
	if name == "" {
		return Counts{}, false
	}
	return x.find(scope, listedTest{name: hashOfTest(name)})
}

// Siblings counts the outcomes of the rows of the test's table or, if it is no row, of the scope's tests that are none.
func (x RosterIndex) Siblings(scope, name string) Counts {
	c, _ := x.find(scope, listedTest{table: hashOf(TableOf(name))})
	return c
}

// Scope counts the times that the runner reported the end of a file or package.
func (x RosterIndex) Scope(scope string) Counts {
	return x.byScope[listedTest{scope: hashOf(scope), outcome: startsScope}]
}

func (x RosterIndex) find(scope string, key listedTest) (c Counts, exact bool) {
	if scope == "" {
		return x.anywhere[key], false
	}
	unscoped := x.byScope[key]
	key.scope = hashOf(scope)
	c, exact = x.byScope[key]
	return cmp.Or(c, unscoped), exact
}
