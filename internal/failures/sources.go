package failures

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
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
	Word string `json:"word,omitempty"`
	// Quoted is set if Word is a whole title in quotes.
	Quoted bool `json:"quoted,omitempty"`
	Skips  int  `json:"skips,omitempty"`
	// Exclusions counts the lines of the runners' settings that seem to exclude it.
	Exclusions int `json:"exclusions,omitempty"`
}

// isIn reports whether a file's code has the test's word.
func (t testSource) isIn(code string) bool {
	if t.Quoted {
		return quotes(code, t.Word)
	}
	return containsWord(code, t.Word)
}

// spells reports whether the source has the test's own title or function, rather than only its suite's.
func (t testSource) spells(name string) bool {
	name = strings.TrimSuffix(name, "()")
	return t.Word != "" && (strings.HasSuffix(name, t.Word) || strings.HasSuffix(strings.ReplaceAll(name, "_", " "), t.Word))
}

var (
	skipMark       = lazyre.New(`(?m)\.Skip(Now|f)?\(|//go:build|\.(skip(if|If|Test)?|xfail|todo)\b|^\s*skip\b|skip: true|\bx(it|test|describe)\b|#\[ignore|@Disabled|@Ignore|markTestSkipped`)
	runnerSettings = lazyre.New(`^(Makefile|Rakefile|package\.json|pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|conftest\.py|\.rspec|(jest|vitest)\.config\.\w+|\.mocharc\.\w+|phpunit\.xml(\.dist)?|pom\.xml|build\.gradle(\.kts)?)$`)
	exclusionLine  = lazyre.New(`(?im)^.*(deselect|ignore|exclude|skip|invert|\bnot\b).*`)
	linterSection  = lazyre.New(`(?m)^\[+(?:tool[.:])?(?:ruff|mypy|flake8|black|isort|pylint|pyright|bandit|coverage)\b.*(?:\n+[^\[\n].*)*`)
	testFile       = lazyre.New(`(^|[^a-z])(tests?|specs?)([^a-z]|$)|(Tests?|Specs?)([^a-z]|$)`)
	dataFile       = lazyre.New(`^\.(json|snap|txt|md|xml|html|svg|csv|ya?ml|golden|log|png|jpe?g|gif|pdf|gz|zip)$`)
	commentLine    = lazyre.New(`(?m)^[ \t]*(//[^g]|#[^\[]).*`)
	blockComment   = lazyre.New(`(?ms)""".*?"""|'''.*?'''|^/\*.*?\*/`)
	pendingSpec    = lazyre.New(`\b[XP](It|Specify|Entry|Describe(Table)?|Context|When)\(|(^|[^.\w])Skip\(|, Pending\b`)
)

// Sources reads the project's test files as they are after one run. It reads nothing until it is asked.
type Sources struct {
	root           string
	files, changed []string
	testFiles      func() []string
	// exclusions are the lines of the runners' settings that exclude something.
	exclusions   func() []string
	texts, codes map[string]string
	// skips caches countSkips.
	skips map[testSource]int
	// listed and searched count the files and the bytes that searches have gone through.
	listed, searched int
}

// NewSources takes the project's files, sorted, and those that changed since the previous run.
func NewSources(root string, files, changed []string) *Sources {
	s := &Sources{root: root, files: files, changed: changed, texts: map[string]string{}, codes: map[string]string{}, skips: map[testSource]int{}}
	s.testFiles = sync.OnceValue(func() []string {
		return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !s.isTestFile(file) })
	})
	s.exclusions = sync.OnceValue(func() (lines []string) {
		for _, file := range files {
			if runnerSettings().MatchString(path.Base(file)) {
				lines = append(lines, exclusionLine().FindAllString(linterSection().ReplaceAllString(s.code(file), ""), -1)...)
			}
		}
		return lines
	})
	return s
}

func (s *Sources) text(file string) string {
	text, known := s.texts[file]
	if !known && s.exists(file) {
		text = textfile.ReadRegular(filepath.Join(s.root, file))
		s.texts[file] = text
	}
	return text
}

// code is a file's text without the lines that are commented out.
func (s *Sources) code(file string) string {
	code, known := s.codes[file]
	if !known {
		code = commentLine().ReplaceAllString(s.text(file), "")
		s.codes[file] = code
	}
	return code
}

// countSkips counts the marks in a file that could turn the test off. Without -v, `go test` reports none of them.
func (s *Sources) countSkips(test testSource, file string) int {
	key := testSource{File: file, Quoted: test.Quoted}
	n, known := s.skips[key]
	if !known {
		if n = len(skipMark().FindAllStringIndex(s.code(file), -1)); test.Quoted && path.Ext(file) == ".go" {
			n += len(pendingSpec().FindAllStringIndex(s.code(file), -1))
		}
		s.skips[key] = n
	}
	return n
}

func (s *Sources) exists(file string) bool {
	_, found := slices.BinarySearch(s.files, file)
	return found
}

func (s *Sources) isTestFile(file string) bool {
	mayBe := strings.Contains(file, "est") || strings.Contains(file, "pec")
	return mayBe && s.exists(file) && !dataFile().MatchString(path.Ext(file)) && testFile().MatchString(file)
}

// isTest is false for the failure of a whole suite, and of a file or package that did not load.
func (s *Sources) isTest(f checks.Failure) bool {
	return f.Name != "" && !f.IsOfScope() && !s.exists(f.Name)
}

// findAgain returns the file that holds the test now, where it was or where it moved.
func (s *Sources) findAgain(was testSource) (file string, found bool) {
	if was.File == "" {
		return "", true
	}
	hasTest := func(file string) bool {
		if was.Word == "" {
			return s.exists(file) && path.Base(file) == path.Base(was.File)
		}
		return path.Ext(file) == path.Ext(was.File) && was.isIn(s.code(file))
	}
	if hasTest(was.File) {
		return was.File, true
	}
	for _, file := range s.changed {
		if (s.isTestFile(file) || path.Ext(file) == ".rs") && hasTest(file) {
			return file, true
		}
	}
	return "", false
}

// stillHas reports whether the test is where it was.
func (s *Sources) stillHas(test testSource) bool {
	return test.File == "" || s.exists(test.File) && (test.Word == "" || test.isIn(s.code(test.File)))
}

// definesFunction reports whether the test's file still defines it as a Python or Go function.
func (s *Sources) definesFunction(test testSource) bool {
	code := "\n" + blockComment().ReplaceAllString(s.code(test.File), "")
	return test.Word != "" && slices.ContainsFunc([]string{"\nfunc ", "\ndef ", "\nasync def ", "\n    def ", "\n    async def "}, func(keyword string) bool {
		return strings.Contains(code, keyword+test.Word+"(")
	})
}

func (s *Sources) countExclusions(test testSource) (n int) {
	for _, line := range s.exclusions() {
		if test.Word != "" && containsWord(line, test.Word) || test.File != "" && containsWord(line, path.Base(test.File)) {
			n++
		}
	}
	return n
}

// commandChanged reports whether a file that defines the command has changed.
func (s *Sources) commandChanged(run string) bool {
	return slices.ContainsFunc(s.changed, func(file string) bool {
		return containsWord(run, path.Base(file)) || runnerSettings().MatchString(path.Base(file))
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
