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
	// dir is the .gitignore's directory, with a trailing slash. glob is relative to it.
	dir, glob         string
	negated, onlyDirs bool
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
		rule.glob, rule.negated = strings.CutPrefix(line, "!")
		rule.glob, rule.onlyDirs = strings.CutSuffix(rule.glob, "/")
		if rule.glob == "" || line[0] == '#' {
			continue
		}
		if !strings.Contains(rule.glob, "/") {
			rule.glob = "**/" + rule.glob
		}
		if strings.HasSuffix(rule.glob, "/**") {
			rule.glob += "/*" // matches the contents, but not the directory itself
		}
		rule.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(rule.glob, "/"))
		if doublestar.ValidatePattern(rule.glob) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// ignores applies the last rule that matches. If none does, it returns byDefault.
func (rules ignoreRules) ignores(name string, isDir, byDefault bool) bool {
	for _, rule := range slices.Backward(rules) {
		if (isDir || !rule.onlyDirs) && doublestar.MatchUnvalidated(rule.glob, strings.TrimPrefix(name, rule.dir)) {
			return !rule.negated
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

// isOutput guesses from its name that an ignored file or directory is written by tools rather than read by them.
func isOutput(name string) bool {
	return name[0] == '.' || strings.HasSuffix(name, "~") || isToolOutput(name) ||
		slices.Contains(outputNames, name) || slices.Contains(outputExtensions, path.Ext(name))
}
