package install

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/store"
)

// IgnoreDotfiles adds verify's files to root's .gitignore, unless git already ignores
// them. It also does so outside git, in case of a later `git init`.
func IgnoreDotfiles(root string) (changed bool, err error) {
	file, err := readUserFile(filepath.Join(root, ".gitignore"))
	if err != nil {
		return false, err
	}
	if strings.Contains(file.text, "\x00") {
		return false, fmt.Errorf("%s is not in UTF-8, so git cannot read it\nhint: save it as UTF-8", file.path)
	}
	var names []string
	for _, kind := range checks.Kinds() {
		if store.At(root).DotfileConflict(kind) == nil {
			names = append(names, store.Dotfile(kind))
		}
	}
	ignored := git.Ignored(context.Background(), root, names)
	for line := range strings.Lines(file.text) {
		ignored = append(ignored, strings.Trim(line, "\ufeff!/ \r\n")) // leave a name that the user negated with !
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(ignored, name) }); len(names) == 0 {
		return false, nil
	}
	// The directory has its own .gitignore, but formatters read only the root's.
	if !slices.Contains(ignored, store.DirName) && store.At(root).DirConflict() == nil {
		names = append(names, store.DirName+"/")
	}
	return file.write(file.withLines(append([]string{"# verify's results"}, names...)...))
}

// NameConflicts returns an error for each of the user's files that has a name that verify writes to.
func NameConflicts(root string) []error {
	conflicts := []error{store.At(root).DirConflict()}
	for _, kind := range checks.Kinds() {
		conflicts = append(conflicts, store.At(root).DotfileConflict(kind))
	}
	return slices.DeleteFunc(conflicts, func(err error) bool { return err == nil })
}

// Ignore adds the patterns to root's .gitignore, under a comment.
func Ignore(root, comment string, patterns []string) error {
	file, err := readUserFile(filepath.Join(root, ".gitignore"))
	if err == nil && len(patterns) > 0 {
		_, err = file.write(file.withLines(append([]string{"# " + comment}, patterns...)...))
	}
	return err
}
