package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/scratch"
	"github.com/verify/verify/internal/shell"
)

func (s Settings) validateFocus() error {
	if s.TestFiles != nil && len(s.TestFiles) == 0 {
		return errors.New("test_files: with none, no test could run alone; list globs, or drop the key for the usual names")
	}
	for _, glob := range s.TestFiles {
		if !inputs.ValidGlob(glob) {
			return fmt.Errorf(`test_files: %q is not a valid glob; write one like "src/**/*.test.ts", and close every [ and {`, glob)
		}
	}
	if s.Focus == "" {
		return nil
	}
	placeholder := FocusPlaceholder(s.Focus)
	file, err := shell.Parse(s.Focus)
	switch {
	case strings.Contains(s.Focus, FilesPlaceholder):
		return errors.New("focus: {files} is for run; write {tests} for the test files, or {packages} for their folders")
	case !strings.Contains(s.Focus, placeholder):
		return errors.New(`focus: has no placeholder; write {tests} for the test files or {packages} for their folders, as in focus = "npx vitest run {tests}"`)
	case placeholder == PackagesPlaceholder && strings.Contains(s.Focus, TestsPlaceholder):
		return errors.New("focus: has both {tests} and {packages}; keep one")
	case strings.ContainsRune(s.Focus, 0):
		return errors.New("focus: holds a NUL character; remove it")
	case err != nil:
		return fmt.Errorf("focus: %w; write a shell command", err)
	case countWords(s.Focus, file, placeholder) < strings.Count(s.Focus, placeholder):
		return fmt.Errorf(`focus: %s must be a word of its own, outside any quoted string; pass it after that, as in bash -c 'run-tests "$@"' bash %[1]s`, placeholder)
	}
	return nil
}

// FocusPlaceholder returns the placeholder that a `focus` uses.
func FocusPlaceholder(focus string) string {
	if strings.Contains(focus, PackagesPlaceholder) {
		return PackagesPlaceholder
	}
	return TestsPlaceholder
}

// countWords counts the words of a script that are the text, with or without quotes.
func countWords(script string, file *syntax.File, text string) (count int) {
	for node := range syntax.Preorder(file) {
		if word, ok := node.(*syntax.Word); ok && slices.Contains([]string{text, `"` + text + `"`, "'" + text + "'"}, script[word.Pos().Offset():word.End().Offset()]) {
			count++
		}
	}
	return count
}

// dropAllowEmptyAdvice removes the advice of a key that does not apply to a part of a check.
func dropAllowEmptyAdvice(failures []checks.Failure) {
	for _, f := range failures {
		for i, line := range f.Detail {
			f.Detail[i] = strings.TrimSuffix(line, ", or set allow_empty = true")
		}
	}
}

const supportVariable = "VERIFY_SUPPORT"

// writeSupport writes the part's files, if it has any, to a new folder.
func (p *Part) writeSupport() (scratch.Folder, error) {
	if p == nil || p.Support == nil {
		return scratch.Folder{}, nil
	}
	folder, err := newScratchFolder()
	for name, text := range p.Support {
		if err == nil {
			err = os.WriteFile(filepath.Join(folder.Data(), name), []byte(text), 0o600)
		}
	}
	if err != nil {
		folder.Remove()
	}
	return folder, err
}
