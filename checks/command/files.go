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
	filesMark    = "{files}"
	allArguments = `"$@"`
)

// withArguments lets the shell pass the files, so that no name is ever read as code.
func withArguments(script string) string {
	return strings.NewReplacer(`"`+filesMark+`"`, allArguments, `'`+filesMark+`'`, allArguments, filesMark, allArguments).Replace(script)
}

// quotesFiles reports whether {files} stands inside a longer quoted string. There
// "$@" would be another shell's, which is empty, or would turn names into code.
func quotesFiles(script string) bool {
	if !strings.Contains(script, filesMark) {
		return false
	}
	file, err := shell.Parse(script)
	if err != nil {
		return false // the shell will say what is wrong
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.SglQuoted:
			if node.Value != filesMark && strings.Contains(node.Value, filesMark) {
				return true
			}
		case *syntax.DblQuoted:
			if slices.ContainsFunc(node.Parts, func(part syntax.WordPart) bool {
				text, ok := part.(*syntax.Lit)
				return ok && strings.Contains(text.Value, filesMark) && (len(node.Parts) > 1 || text.Value != filesMark)
			}) {
				return true
			}
		}
	}
	return false
}

// specialStarts are the characters by which tools know an option, a file of arguments, a pattern or a home folder.
const specialStarts = "-+@!#:=~^%<>|& "

// arguments names each file once, from the command's folder, so that a tool can only take it for a file.
func arguments(target checks.Target, folder string) []string {
	var names []string
	seen := map[string]bool{}
	for _, file := range target.Files {
		name, ok := withoutLink(target.Root, file)
		if !ok || seen[name] {
			continue
		}
		seen[name] = true
		if relative, err := filepath.Rel(folder, name); err == nil {
			name = relative
		}
		if name = filepath.ToSlash(name); strings.IndexAny(name, specialStarts) == 0 {
			name = "./" + name
		}
		names = append(names, name)
	}
	return names
}

// withoutLink gives a file's full path. For a symbolic link, which some tools
// refuse, it is that of the file that the link leads to, if there is one.
func withoutLink(root, file string) (string, bool) {
	name := filepath.Join(root, file)
	if info, err := os.Lstat(name); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return name, true
	}
	name, err := filepath.EvalSymlinks(name)
	if info, statErr := os.Stat(name); err != nil || statErr != nil || !info.Mode().IsRegular() {
		return "", false
	}
	realRoot, _ := filepath.EvalSymlinks(root) // the link in it has just been read
	if inside, err := filepath.Rel(realRoot, name); err == nil && filepath.IsLocal(inside) {
		return filepath.Join(root, inside), true
	}
	return name, true
}

// batchBytes is what the files of one command may take. It leaves room for the
// environment, and for npm and npx, which pass all arguments on as one of at most 128 KiB.
func batchBytes() int {
	if runtime.GOOS == "windows" {
		return 7 << 10 // cmd.exe takes 8,191 characters
	}
	return 120 << 10
}

func inBatches(names []string) [][]string {
	const overhead = len(` ""`)
	var batches [][]string
	start, size := 0, 0
	for i, name := range names {
		if size += len(name) + overhead; size > batchBytes() && i > start {
			batches, start, size = append(batches, names[start:i]), i, len(name)+overhead
		}
	}
	return append(batches, names[start:])
}
