package command

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/shell"
)

// The placeholders of `run` and of `focus`.
const (
	FilesPlaceholder    = "{files}"
	TestsPlaceholder    = "{tests}"
	PackagesPlaceholder = "{packages}"
)

// AllArguments takes a placeholder's place, so that the shell never parses a file name as code.
const AllArguments = `"$@"`

// Replace replaces a placeholder, with any quotes around it.
func Replace(script, placeholder, text string) string {
	return strings.NewReplacer(`"`+placeholder+`"`, text, `'`+placeholder+`'`, text, placeholder, text).Replace(script)
}

// hasQuotedPlaceholder reports whether {files} is inside a longer quoted string. There "$@" would
// either belong to a nested shell, and be empty, or turn file names into code.
func hasQuotedPlaceholder(script string) bool {
	if !strings.Contains(script, FilesPlaceholder) {
		return false
	}
	file, err := shell.Parse(script)
	if err != nil {
		return false // the shell will report the syntax error
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.SglQuoted:
			if node.Value != FilesPlaceholder && strings.Contains(node.Value, FilesPlaceholder) {
				return true
			}
		case *syntax.DblQuoted:
			if slices.ContainsFunc(node.Parts, func(part syntax.WordPart) bool {
				text, ok := part.(*syntax.Lit)
				return ok && strings.Contains(text.Value, FilesPlaceholder) && (len(node.Parts) > 1 || text.Value != FilesPlaceholder)
			}) {
				return true
			}
		}
	}
	return false
}

// specialPrefixes are the leading characters that tools read as an option, an argument file, a pattern
// or a home directory.
const specialPrefixes = "-+@!#:=~^%<>|& "

// fileArguments returns each file once, as an argument for a command in dir.
func fileArguments(target checks.Target, dir string) []string {
	var names []string
	seen := map[string]bool{}
	for _, file := range target.Files {
		name, ok := resolveLink(target.Root, file)
		if !ok || seen[name] {
			continue
		}
		seen[name] = true
		names = append(names, asArgument(dir, name))
	}
	return names
}

// asArgument returns an absolute path as an argument for a command in dir.
func asArgument(dir, name string) string {
	if relative, err := filepath.Rel(dir, name); err == nil {
		name = relative
	}
	return PlainPath(filepath.ToSlash(name))
}

// PlainPath puts ./ before a relative path that a tool could misread.
func PlainPath(name string) string {
	if strings.IndexAny(name, specialPrefixes) == 0 {
		return "./" + name
	}
	return name
}

// resolveLink returns a file's absolute path. It replaces a symbolic link, which some tools refuse,
// with its target, and returns false if that is not a regular file.
func resolveLink(root, file string) (string, bool) {
	name := filepath.Join(root, file)
	if info, err := os.Lstat(name); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return name, true
	}
	name, err := filepath.EvalSymlinks(name)
	if info, statErr := os.Stat(name); err != nil || statErr != nil || !info.Mode().IsRegular() {
		return "", false
	}
	realRoot, _ := filepath.EvalSymlinks(root) // it cannot fail, because a link below root has just resolved
	if inside, err := filepath.Rel(realRoot, name); err == nil && filepath.IsLocal(inside) {
		return filepath.Join(root, inside), true
	}
	return name, true
}

// maxBatchBytes limits the total length of one command's file arguments. It leaves room for the
// environment, and for npm 11 and npx, which join all arguments into one. Linux limits that to 128
// KiB.
func maxBatchBytes() int {
	if runtime.GOOS == "windows" {
		return 7 << 10 // cmd.exe takes 8,191 characters
	}
	return 120 << 10
}

// FitsOneRun reports whether one command can take all the arguments.
func FitsOneRun(args []string) bool {
	return len(splitIntoBatches(args)) == 1
}

func splitIntoBatches(names []string) [][]string {
	const overhead = len(` ""`)
	var batches [][]string
	start, size := 0, 0
	for i, name := range names {
		if size += len(name) + overhead; size > maxBatchBytes() && i > start {
			batches, start, size = append(batches, names[start:i]), i, len(name)+overhead
		}
	}
	return append(batches, names[start:])
}
