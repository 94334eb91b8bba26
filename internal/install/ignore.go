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

// IgnoreDotfiles adds to root's .gitignore those of verify's files that git
// would otherwise list. It does so outside git too, for the day of `git init`.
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
		if store.At(root).DotfileTaken(kind) == nil {
			names = append(names, store.Dotfile(kind))
		}
	}
	settled := git.Ignored(context.Background(), root, names)
	for line := range strings.Lines(file.text) {
		settled = append(settled, strings.Trim(line, "\ufeff!/ \r\n")) // a ! is the user's choice
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(settled, name) }); len(names) == 0 {
		return false, nil
	}
	// The folder hides itself from git, but formatters read the root's list alone.
	if !slices.Contains(settled, store.DirName) && store.At(root).DirTaken() == nil {
		names = append(names, store.DirName+"/")
	}
	return file.write(file.withLines(append([]string{"# verify's results"}, names...)...))
}

// Obstacles names what the user keeps in root under the names that verify writes to.
func Obstacles(root string) []error {
	obstacles := []error{store.At(root).DirTaken()}
	for _, kind := range checks.Kinds() {
		obstacles = append(obstacles, store.At(root).DotfileTaken(kind))
	}
	return slices.DeleteFunc(obstacles, func(err error) bool { return err == nil })
}

// Ignore adds the patterns to root's .gitignore, under a comment.
func Ignore(root, comment string, patterns []string) error {
	file, err := readUserFile(filepath.Join(root, ".gitignore"))
	if err == nil && len(patterns) > 0 {
		_, err = file.write(file.withLines(append([]string{"# " + comment}, patterns...)...))
	}
	return err
}
