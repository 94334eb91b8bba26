package redact

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/lazyre"
)

// Fixtures returns a test of whether a value is a literal of a test under root.
// The tests are read when the first value is asked about.
func Fixtures(root string) func(value string) bool {
	literals := sync.OnceValue(func() map[string]bool { return testLiterals(root) })
	return func(value string) bool { return literals()[value] }
}

var (
	// Recordings, snapshots, logs and settings are left out, as they may hold real credentials.
	sourceEndings = strings.Fields(".js .mjs .cjs .jsx .ts .mts .cts .tsx .py .go .rb .rs .java .kt .scala .cs .php .swift .dart .exs .c .cc .cpp")
	testPath      = lazyre.New(`\b(?:tests?|specs?|conftest|e2e)\b`)
	settingsPath  = lazyre.New(`(?:^|/)(?:config|settings|environments)/test\.\w+$|(?:^|/)(?:config|settings|env|secrets|credentials)\.\w+$`)
)

// testLiterals reads the tests that git does not ignore. Without git there are none.
func testLiterals(root string) map[string]bool {
	literals := map[string]bool{}
	paths, _ := git.Files(context.Background(), root)
	for _, path := range paths {
		text := testCode(root, path)
		for _, s := range findCredentials(text, false) {
			literals[strings.Clone(text[s.start:s.end])] = true
		}
		// Quotes are not paired, since a template may hold other literals.
		for value := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '"' || r == '\'' || r == '`' }) {
			// A plain word, such as "admin", may be a real password by chance.
			if !strings.ContainsAny(value, " \n") && (skip(value, 0, isNameByte) < len(value) || isToken(value)) {
				literals[strings.Clone(value)] = true
			}
		}
	}
	return literals
}

func testCode(root, path string) string {
	ending := filepath.Ext(path)
	if !slices.Contains(sourceEndings, ending) || strings.HasPrefix(filepath.Base(path), ".") {
		return ""
	}
	switch words := strings.Join(wordsOf(path), " "); {
	case testPath().MatchString(words) && !settingsPath().MatchString(path):
		return readRegular(filepath.Join(root, path))
	case ending == ".rs":
		_, tests, _ := strings.Cut(readRegular(filepath.Join(root, path)), "#[cfg(test)]")
		return tests
	default:
		return ""
	}
}
