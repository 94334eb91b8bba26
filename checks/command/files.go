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

const (
	filesPlaceholder = "{files}"
	allArguments     = `"$@"`
)

// replacePlaceholder replaces {files} with "$@", so that the shell never parses a file name as code.
func replacePlaceholder(script string) string {
	return strings.NewReplacer(`"`+filesPlaceholder+`"`, allArguments, `'`+filesPlaceholder+`'`, allArguments, filesPlaceholder, allArguments).Replace(script)
}

// hasQuotedPlaceholder reports whether {files} is inside a longer quoted string. There "$@" would
// either belong to a nested shell, and be empty, or turn file names into code.
func hasQuotedPlaceholder(script string) bool {
	if !strings.Contains(script, filesPlaceholder) {
		return false
	}
	file, err := shell.Parse(script)
	if err != nil {
		return false // the shell will report the syntax error
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.SglQuoted:
			if node.Value != filesPlaceholder && strings.Contains(node.Value, filesPlaceholder) {
				return true
			}
		case *syntax.DblQuoted:
			if slices.ContainsFunc(node.Parts, func(part syntax.WordPart) bool {
				text, ok := part.(*syntax.Lit)
				return ok && strings.Contains(text.Value, filesPlaceholder) && (len(node.Parts) > 1 || text.Value != filesPlaceholder)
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

// asArgument returns an absolute path relative to dir, with ./ added where a tool could misread it.
func asArgument(dir, name string) string {
	if relative, err := filepath.Rel(dir, name); err == nil {
		name = relative
	}
	if name = filepath.ToSlash(name); strings.IndexAny(name, specialPrefixes) == 0 {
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
