package failures

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

// Searches for the tests of one run stop after so many files, or so many bytes of them.
const (
	maxSearchedFiles = 100_000
	maxSearchedBytes = 64 << 20
)

// TestFile returns the file that holds the failure's test, or the test file that failed to load, or "".
// It uses what the runner printed, and else searches the test files.
func (s *Sources) TestFile(f checks.Failure) string {
	doctestFile, _, _ := strings.Cut(f.Name, " - ")
	for _, printed := range []string{f.Scope, doctestFile} {
		if s.exists(printed) {
			return printed
		}
	}
	var mentioned []string
	for _, line := range append([]string{f.Path}, f.Detail...) {
		file, _, _ := strings.Cut(strings.TrimPrefix(line, checks.CalledFrom), ":")
		if s.isTestFile(file) {
			mentioned = append(mentioned, file)
		}
	}
	if !s.isTest(f) {
		return cmp.Or(mentioned...)
	}
	name := parseName(f.Name)
	if file := s.search(mentioned, name); file != "" {
		return file
	}
	return cmp.Or(s.search(s.candidates(f), name), cmp.Or(mentioned...))
}

// candidates lists the files that may hold a test, starting with those whose path is most like its scope and name.
func (s *Sources) candidates(f checks.Failure) []string {
	files := s.testFiles()
	if strings.Contains(f.Scope, ".rs") || path.Ext(f.Path) == ".rs" {
		files = slices.DeleteFunc(slices.Clone(s.files), func(file string) bool { return path.Ext(file) != ".rs" })
	}
	if s.listed += len(files); s.listed > maxSearchedFiles {
		return nil
	}
	weights := map[string]int{}
	for _, word := range pathWords(f.Scope) {
		weights[word] = 2
	}
	if modules := strings.Split(f.Name, "::"); len(modules) > 1 {
		for _, word := range modules[:len(modules)-1] {
			weights[word] = 3
		}
	}
	likeness := make(map[string]int, len(files))
	for _, file := range files {
		for _, word := range pathWords(file) {
			likeness[file] += weights[word]
		}
		likeness[file] -= strings.Count(file, "/")
	}
	return slices.SortedStableFunc(slices.Values(files), func(a, b string) int { return likeness[b] - likeness[a] })
}

func pathWords(s string) []string {
	return strings.FieldsFunc(strings.TrimSuffix(s, ".rs"), func(r rune) bool { return r == '/' || r == ' ' })
}

// search returns the first of the files that has the most of a test's name.
func (s *Sources) search(files []string, name testName) (best string) {
	bestScore := 0
	for _, file := range files {
		if s.searched > maxSearchedBytes {
			break
		}
		text := s.text(file)
		s.searched += len(text)
		score := 0
		if name.wordIn(text) != "" {
			score += 2
		}
		if name.hasSuiteIn(text) {
			score++
		}
		if score == 3 || score == 2 && name.suites == nil {
			return file
		}
		if score > bestScore {
			best, bestScore = file, score
		}
	}
	return best
}

// testName holds the ways in which a source may spell a test's name.
type testName struct {
	// function defines the test, if it is one.
	function string
	// titles may stand in quotes, the longest first.
	titles []string
	// suites may be the name of its class, or the title of its outermost suite.
	suites []string
}

var (
	// functionName captures the class, and the function of Go, Python, Ruby or Rust.
	functionName = lazyre.New(`^(?:((?:Test|Fuzz|Example|Benchmark)\w*)(?:/.*)?|(?:.*::)?(?:(.*)[.#])?(\w+)(?:\[.*\]| \(.*\))?)$`)
	// titleInMethod captures the title from which Rails or a minitest spec makes a method's name.
	titleInMethod = lazyre.New(`#test_(?:\d{4}_)?(.+)`)
)

const maxTitleWords = 30

func parseName(name string) (n testName) {
	if m := functionName().FindStringSubmatch(name); m != nil && (!strings.Contains(m[2], " ") || strings.HasPrefix(m[3], "test")) {
		if n.function = m[1] + m[3]; m[2] != "" {
			n.suites = []string{m[2]}
		}
	}
	if m := titleInMethod().FindStringSubmatch(name); m != nil {
		n.titles = []string{m[1], strings.ReplaceAll(m[1], "_", " ")}
		return n
	}
	n.titles = []string{name}
	for i := 0; n.function == "" && i < len(name) && len(n.titles) < maxTitleWords; i++ {
		if name[i] == ' ' && len(name)-i > len(" ab") {
			n.titles, n.suites = append(n.titles, name[i+1:]), append(n.suites, name[:i])
		}
	}
	return n
}

// wordIn returns the function that a text defines, or else the title that it quotes, or "".
func (n testName) wordIn(text string) string {
	for _, keyword := range []string{"func ", "def ", "fn "} {
		if n.function != "" && containsWord(text, keyword+n.function) {
			return n.function
		}
	}
	if shortest := n.titles[len(n.titles)-1]; n.function == "" && !strings.Contains(text, shortest) {
		return ""
	}
	if i := slices.IndexFunc(n.titles, func(title string) bool { return quotes(text, title) }); i >= 0 {
		return n.titles[i]
	}
	return ""
}

func (n testName) hasSuiteIn(text string) bool {
	return n.suites != nil && strings.Contains(text, n.suites[0]) && slices.ContainsFunc(n.suites, func(suite string) bool {
		return quotes(text, suite) || containsWord(text, "class "+suite) || containsWord(text, "describe "+suite)
	})
}

func quotes(text, title string) bool {
	return slices.ContainsFunc([]string{`"`, "'", "`"}, func(quote string) bool { return strings.Contains(text, quote+title+quote) })
}

var nameSeparator = lazyre.New(` [>›] |::|[#/.]|\[.*`)

// locate finds where a failing test is written.
func (s *Sources) locate(f checks.Failure) testSource {
	if f.Name == "" && !s.isTestFile(f.Path) {
		return testSource{}
	}
	at := testSource{File: s.TestFile(f)}
	if code := s.code(at.File); s.isTest(f) && code != "" {
		name, parts := parseName(f.Name), nameParts(f.Name)
		at.Word = name.wordIn(code)
		if at.Quoted = at.Word != "" && at.Word != name.function; at.Word == "" || !at.Quoted && checks.TableOf(f.Name) != "" {
			if i := slices.IndexFunc(parts, func(part string) bool { return containsWord(code, part) }); i >= 0 {
				at.Word = parts[i]
			}
		}
	}
	at.Skips, at.Exclusions = s.countSkips(at, at.File), s.countExclusions(at)
	return at
}

// nameParts gives the parts of a test's name, the most specific first.
func nameParts(name string) []string {
	var words []string
	for _, part := range slices.Backward(nameSeparator().Split(name, -1)) {
		if part = strings.TrimSuffix(strings.TrimSpace(part), "()"); len(part) > 2 {
			words = append(words, part, strings.ReplaceAll(part, "_", " ")) // Go turns the spaces of a subtest's name into underscores
		}
	}
	return slices.Compact(words)
}
