package redact

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/textfile"
)

// FixtureMatcher returns a function that reports whether a value is a literal in a test under root. The
// first call reads the tests.
func FixtureMatcher(root string) func(value string) bool {
	literals := sync.OnceValue(func() map[string]bool { return testLiterals(root) })
	return func(value string) bool { return literals()[value] }
}

var (
	// Only source code counts, because recordings, snapshots, logs and settings may hold real credentials.
	sourceExtensions = strings.Fields(".js .mjs .cjs .jsx .ts .mts .cts .tsx .py .go .rb .rs .java .kt .scala .cs .php .swift .dart .exs .c .cc .cpp")
	testPath         = lazyre.New(`\b(?:tests?|specs?|conftest|e2e)\b`)
	settingsPath     = lazyre.New(`(?:^|/)(?:config|settings|environments)/test\.\w+$|(?:^|/)(?:config|settings|env|secrets|credentials)\.\w+$`)
)

// testLiterals reads the tests that git does not ignore. Outside git it finds nothing.
func testLiterals(root string) map[string]bool {
	literals := map[string]bool{}
	paths, _ := git.Files(context.Background(), root)
	for _, path := range paths {
		text := testCode(root, path)
		for _, s := range findCredentials(text, false) {
			literals[strings.Clone(text[s.start:s.end])] = true
		}
		// Split at every kind of quote, because a template literal may contain other literals.
		for value := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '"' || r == '\'' || r == '`' }) {
			// A plain word, such as "admin", may be a real password by chance.
			if !strings.ContainsAny(value, " \n") && (skipWhile(value, 0, isNameByte) < len(value) || isToken(value)) {
				literals[strings.Clone(value)] = true
			}
		}
	}
	return literals
}

func testCode(root, path string) string {
	ext := filepath.Ext(path)
	if !slices.Contains(sourceExtensions, ext) || strings.HasPrefix(filepath.Base(path), ".") {
		return ""
	}
	switch words := strings.Join(splitWords(path), " "); {
	case testPath().MatchString(words) && !settingsPath().MatchString(path):
		return textfile.ReadRegular(filepath.Join(root, path))
	case ext == ".rs":
		_, tests, _ := strings.Cut(textfile.ReadRegular(filepath.Join(root, path)), "#[cfg(test)]")
		return tests
	default:
		return ""
	}
}
