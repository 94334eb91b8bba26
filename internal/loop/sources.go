package loop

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

// source is where a test is written.
type source struct {
	File string `json:"file,omitempty"`
	// Word is the part of the test's name that the file spells out. It is empty
	// for a file that failed as a whole.
	Word  string `json:"word,omitempty"`
	Skips int    `json:"skips,omitempty"`
	// Exclusions counts the lines of the runners' settings that seem to leave it out.
	Exclusions int `json:"exclusions,omitempty"`
}

// skips counts the marks that turn a test off. Without -v, `go test` reports none of them.
func skips(text string) int {
	return len(skipMark().FindAllStringIndex(text, -1))
}

var (
	skipMark       = lazyre.New(`(?m)\.Skip(Now|f)?\(|//go:build|\.(skip(if|If|Test)?|xfail|todo)\b|^\s*skip\b|skip: true|\bx(it|test|describe)\b|#\[ignore|@Disabled|@Ignore|markTestSkipped`)
	runnerSettings = lazyre.New(`(^|/)(Makefile|Rakefile|package\.json|pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|conftest\.py|\.rspec|(jest|vitest)\.config\.\w+|\.mocharc\.\w+|phpunit\.xml(\.dist)?|pom\.xml|build\.gradle(\.kts)?)$`)
	excludes       = lazyre.New(`(?im)^.*(deselect|ignore|exclude|skip|invert|\bnot\b).*`)
	otherTools     = lazyre.New(`(?m)^\[+(?:tool[.:])?(?:ruff|mypy|flake8|black|isort|pylint|pyright|bandit|coverage)\b.*(?:\n+[^\[\n].*)*`)
	testFile       = lazyre.New(`(^|[^a-z])(tests?|specs?)([^a-z]|$)|(Tests?|Specs?)([^a-z]|$)`)
	commentLine    = lazyre.New(`(?m)^[ \t]*(//[^g]|#[^\[]).*`)
	inertBlock     = lazyre.New(`(?ms)""".*?"""|'''.*?'''|^/\*.*?\*/`)
	nameSeparator  = lazyre.New(` [>›] |::|[#/.]|\[.*`)
)

const (
	maxSourceSize = 1 << 20
	// maxSearches bounds the failures of one run that are looked for in every test file.
	maxSearches = 50
)

// sources reads the project's files as they are after one iteration.
type sources struct {
	root           string
	files, changed []string
	tests          []string
	// excluding are the lines of the runners' settings that leave something out.
	excluding []string
	texts     map[string]string
	searches  int
}

func newSources(root string, files, changed []string) *sources {
	s := &sources{root: root, files: files, changed: changed, texts: map[string]string{}}
	for _, file := range files {
		if testFile().MatchString(file) {
			s.tests = append(s.tests, file)
		}
		if runnerSettings().MatchString(file) {
			s.excluding = append(s.excluding, excludes().FindAllString(otherTools().ReplaceAllString(s.code(file), ""), -1)...)
		}
	}
	return s
}

// code is a file's text without the lines that are commented out.
func (s *sources) code(file string) string {
	text, known := s.texts[file]
	if !known && s.exists(file) {
		text, _ = textfile.Read(filepath.Join(s.root, file), maxSourceSize) // what cannot be read shows no test
		text = commentLine().ReplaceAllString(text, "")
		s.texts[file] = text
	}
	return text
}

func (s *sources) exists(file string) bool {
	_, found := slices.BinarySearch(s.files, file)
	return found
}

// locate finds a failing test in the file of its failure, or else among the test files.
func (s *sources) locate(f checks.Failure) source {
	if s.exists(f.Name) {
		return source{File: f.Name, Skips: skips(s.code(f.Name))}
	}
	words := wordsOf(f.Name)
	if _, isTest := slices.BinarySearch(s.tests, f.Path); isTest {
		return s.first([]string{f.Path}, words, source{File: f.Path, Skips: skips(s.code(f.Path))})
	}
	if s.searches++; s.searches > maxSearches {
		return source{}
	}
	// Away from the failure's own file, only a name that is clearly a test's will do.
	return s.first(s.tests, slices.DeleteFunc(words, func(word string) bool {
		return !strings.HasPrefix(strings.ToLower(word), "test") || len(word) <= len("tests")
	}), source{})
}

func (s *sources) first(files, words []string, otherwise source) source {
	for _, word := range words {
		for _, file := range files {
			if text := s.code(file); spells(text, word) {
				return source{File: file, Word: word, Skips: skips(text)}
			}
		}
	}
	return otherwise
}

// wordsOf gives the parts of a test's name, the most particular first.
func wordsOf(name string) []string {
	var words []string
	for _, part := range slices.Backward(nameSeparator().Split(name, -1)) {
		if part = strings.TrimSuffix(strings.TrimSpace(part), "()"); len(part) > 2 {
			words = append(words, part, strings.ReplaceAll(part, "_", " ")) // Go spells a subtest's spaces so
		}
	}
	return slices.Compact(words)
}

// follow returns the code of the file that holds the test now, where it was or where it moved.
func (s *sources) follow(was source) (text string, found bool) {
	if was.File == "" {
		return "", true
	}
	holds := func(file string) bool {
		if was.Word == "" {
			return s.exists(file) && path.Base(file) == path.Base(was.File)
		}
		return path.Ext(file) == path.Ext(was.File) && spells(s.code(file), was.Word)
	}
	if holds(was.File) {
		return s.code(was.File), true
	}
	for _, file := range s.changed {
		if _, isTest := slices.BinarySearch(s.tests, file); isTest && holds(file) {
			return s.code(file), true
		}
	}
	return "", false
}

// defines reports whether a test is a function of Python or Go where it was, outside quotes and comments.
func (s *sources) defines(test source) bool {
	code := "\n" + inertBlock().ReplaceAllString(s.code(test.File), "")
	return test.Word != "" && slices.ContainsFunc([]string{"\nfunc ", "\ndef ", "\nasync def ", "\n    def ", "\n    async def "}, func(keyword string) bool {
		return strings.Contains(code, keyword+test.Word+"(")
	})
}

func (s *sources) exclusions(test source) (n int) {
	for _, line := range s.excluding {
		if test.Word != "" && spells(line, test.Word) || test.File != "" && spells(line, path.Base(test.File)) {
			n++
		}
	}
	return n
}

// editedCommand reports whether a file that defines the command has changed.
func (s *sources) editedCommand(run string) bool {
	return slices.ContainsFunc(s.changed, func(file string) bool {
		return spells(run, path.Base(file)) || runnerSettings().MatchString(file)
	})
}

// spells reports whether text holds word, and not just as a part of a longer one.
func spells(text, word string) bool {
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
