package failures

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/textfile"
)

// testSource is where a test is written.
type testSource struct {
	File string `json:"file,omitempty"`
	// Word is the part of the test's name that appears in the file. It is empty
	// for a file that failed as a whole.
	Word  string `json:"word,omitempty"`
	Skips int    `json:"skips,omitempty"`
	// Exclusions counts the lines of the runners' settings that seem to exclude it.
	Exclusions int `json:"exclusions,omitempty"`
}

// countSkips counts the marks that turn a test off. Without -v, `go test` reports none of them.
func countSkips(text string) int {
	return len(skipMark().FindAllStringIndex(text, -1))
}

var (
	skipMark       = lazyre.New(`(?m)\.Skip(Now|f)?\(|//go:build|\.(skip(if|If|Test)?|xfail|todo)\b|^\s*skip\b|skip: true|\bx(it|test|describe)\b|#\[ignore|@Disabled|@Ignore|markTestSkipped`)
	runnerSettings = lazyre.New(`(^|/)(Makefile|Rakefile|package\.json|pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|conftest\.py|\.rspec|(jest|vitest)\.config\.\w+|\.mocharc\.\w+|phpunit\.xml(\.dist)?|pom\.xml|build\.gradle(\.kts)?)$`)
	exclusionLine  = lazyre.New(`(?im)^.*(deselect|ignore|exclude|skip|invert|\bnot\b).*`)
	linterSection  = lazyre.New(`(?m)^\[+(?:tool[.:])?(?:ruff|mypy|flake8|black|isort|pylint|pyright|bandit|coverage)\b.*(?:\n+[^\[\n].*)*`)
	testFile       = lazyre.New(`(^|[^a-z])(tests?|specs?)([^a-z]|$)|(Tests?|Specs?)([^a-z]|$)`)
	commentLine    = lazyre.New(`(?m)^[ \t]*(//[^g]|#[^\[]).*`)
	blockComment   = lazyre.New(`(?ms)""".*?"""|'''.*?'''|^/\*.*?\*/`)
	nameSeparator  = lazyre.New(` [>›] |::|[#/.]|\[.*`)
)

// maxSearches limits how many failures of one run are searched for in all test files.
const maxSearches = 50

// Sources reads the project's test files as they are after one run.
type Sources struct {
	root           string
	files, changed []string
	tests          []string
	// exclusions are the lines of the runners' settings that exclude something.
	exclusions []string
	texts      map[string]string
	searches   int
}

// NewSources takes the project's files, sorted, and those that changed since the previous run.
func NewSources(root string, files, changed []string) *Sources {
	s := &Sources{root: root, files: files, changed: changed, texts: map[string]string{}}
	for _, file := range files {
		if testFile().MatchString(file) {
			s.tests = append(s.tests, file)
		}
		if runnerSettings().MatchString(file) {
			s.exclusions = append(s.exclusions, exclusionLine().FindAllString(linterSection().ReplaceAllString(s.code(file), ""), -1)...)
		}
	}
	return s
}

// code is a file's text without the lines that are commented out.
func (s *Sources) code(file string) string {
	text, known := s.texts[file]
	if !known && s.exists(file) {
		text = commentLine().ReplaceAllString(textfile.ReadRegular(filepath.Join(s.root, file)), "")
		s.texts[file] = text
	}
	return text
}

func (s *Sources) exists(file string) bool {
	_, found := slices.BinarySearch(s.files, file)
	return found
}

// TestFile returns the file that holds the failure's test, or the test file that failed to load, or "".
func (s *Sources) TestFile(f checks.Failure) string {
	return s.locate(f).File
}

// locate finds a failing test in the file of its failure, or else among the test files.
func (s *Sources) locate(f checks.Failure) testSource {
	if s.exists(f.Name) {
		return testSource{File: f.Name, Skips: countSkips(s.code(f.Name))}
	}
	words := nameParts(f.Name)
	if _, isTest := slices.BinarySearch(s.tests, f.Path); isTest {
		return s.findFirst([]string{f.Path}, words, testSource{File: f.Path, Skips: countSkips(s.code(f.Path))})
	}
	if s.searches++; s.searches > maxSearches {
		return testSource{}
	}
	// In other files, search only for names like test_total, which cannot match by chance.
	return s.findFirst(s.tests, slices.DeleteFunc(words, func(word string) bool {
		return !strings.HasPrefix(strings.ToLower(word), "test") || len(word) <= len("tests")
	}), testSource{})
}

func (s *Sources) findFirst(files, words []string, fallback testSource) testSource {
	for _, word := range words {
		for _, file := range files {
			if text := s.code(file); containsWord(text, word) {
				return testSource{File: file, Word: word, Skips: countSkips(text)}
			}
		}
	}
	return fallback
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

// findAgain returns the code of the file that holds the test now, where it was or where it moved.
func (s *Sources) findAgain(was testSource) (text string, found bool) {
	if was.File == "" {
		return "", true
	}
	hasTest := func(file string) bool {
		if was.Word == "" {
			return s.exists(file) && path.Base(file) == path.Base(was.File)
		}
		return path.Ext(file) == path.Ext(was.File) && containsWord(s.code(file), was.Word)
	}
	if hasTest(was.File) {
		return s.code(was.File), true
	}
	for _, file := range s.changed {
		if _, isTest := slices.BinarySearch(s.tests, file); isTest && hasTest(file) {
			return s.code(file), true
		}
	}
	return "", false
}

// definesFunction reports whether the test's file still defines it as a Python or Go function.
func (s *Sources) definesFunction(test testSource) bool {
	code := "\n" + blockComment().ReplaceAllString(s.code(test.File), "")
	return test.Word != "" && slices.ContainsFunc([]string{"\nfunc ", "\ndef ", "\nasync def ", "\n    def ", "\n    async def "}, func(keyword string) bool {
		return strings.Contains(code, keyword+test.Word+"(")
	})
}

func (s *Sources) countExclusions(test testSource) (n int) {
	for _, line := range s.exclusions {
		if test.Word != "" && containsWord(line, test.Word) || test.File != "" && containsWord(line, path.Base(test.File)) {
			n++
		}
	}
	return n
}

// commandChanged reports whether a file that defines the command has changed.
func (s *Sources) commandChanged(run string) bool {
	return slices.ContainsFunc(s.changed, func(file string) bool {
		return containsWord(run, path.Base(file)) || runnerSettings().MatchString(file)
	})
}

// containsWord reports whether text contains word as a whole word.
func containsWord(text, word string) bool {
	inWord := func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for start := 0; ; start++ {
		i := strings.Index(text[start:], word)
		if i < 0 {
			return false
		}
		start += i
		if !inWord(utf8.DecodeLastRuneInString(text[:start])) && !inWord(utf8.DecodeRuneInString(text[start+len(word):])) {
			return true
		}
	}
}
