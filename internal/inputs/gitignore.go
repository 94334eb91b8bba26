package inputs

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/verify/verify/internal/textfile"
)

// ignoreRule is a line of a .gitignore, as gitignore(5) defines it.
type ignoreRule struct {
	// dir is the file's folder with a final slash, and glob starts there.
	dir, glob          string
	keeps, onlyFolders bool
}

type ignoreRules []ignoreRule

func readIgnores(root, dir string) ignoreRules {
	text, _ := textfile.Read(filepath.Join(root, dir, ".gitignore"), 1<<20)
	var rules ignoreRules
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \n"); strings.HasSuffix(line, `\`) {
			line += " "
		}
		rule := ignoreRule{dir: strings.TrimPrefix(dir+"/", "/")}
		rule.glob, rule.keeps = strings.CutPrefix(line, "!")
		rule.glob, rule.onlyFolders = strings.CutSuffix(rule.glob, "/")
		if rule.glob == "" || line[0] == '#' {
			continue
		}
		if !strings.Contains(rule.glob, "/") {
			rule.glob = "**/" + rule.glob
		}
		if strings.HasSuffix(rule.glob, "/**") {
			rule.glob += "/*" // what is inside, but not the folder itself
		}
		rule.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(rule.glob, "/"))
		if doublestar.ValidatePattern(rule.glob) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// ignores gives the verdict of the last rule that matches, or else the default.
func (rules ignoreRules) ignores(name string, isFolder, byDefault bool) bool {
	for _, rule := range slices.Backward(rules) {
		if (isFolder || !rule.onlyFolders) && doublestar.MatchUnvalidated(rule.glob, strings.TrimPrefix(name, rule.dir)) {
			return !rule.keeps
		}
	}
	return byDefault
}

var (
	outputNames = []string{
		"dist", "build", "out", "target", "bin", "obj", "vendor", "venv", "tmp", "temp", "log", "logs", "cache",
		"coverage", "htmlcov", "reports", "test-results", "playwright-report", "storage",
	}
	outputExtensions = []string{
		".log", ".tmp", ".pid", ".out", ".bak", ".swp", ".pyc", ".o", ".class", ".tsbuildinfo", ".egg-info",
		".db", ".sqlite", ".sqlite3", ".db-wal", ".db-shm", ".sqlite3-wal", ".sqlite3-shm",
	}
)

// isOutput guesses from its name that an ignored file or folder is written by tools, not read by them.
func isOutput(name string) bool {
	return name[0] == '.' || strings.HasSuffix(name, "~") || isToolFolder(name) ||
		slices.Contains(outputNames, name) || slices.Contains(outputExtensions, path.Ext(name))
}
