package precommit

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/programs"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/state"
)

// run runs the request's checks. {files} stands for the staged files if those are
// enough to judge the commit, and otherwise for all files in the index.
func (c *commit) run(ctx context.Context, request state.Request) ([]checks.Result, error) {
	onStaged, onAll := request, request
	onStaged.Checks, onStaged.Staged, onAll.Checks = nil, c.staged, nil
	for _, check := range request.Checks {
		if slices.ContainsFunc(config.WithNeeds([]*config.Check{check}), c.needsAllFiles) {
			onAll.Checks = append(onAll.Checks, check)
		} else {
			onStaged.Checks = append(onStaged.Checks, check)
		}
	}
	if len(onAll.Checks) == 0 {
		return c.project.Run(ctx, onStaged, c.options)
	}
	if onAll.Staged = c.committedFiles(); !slices.ContainsFunc(config.WithNeeds(onStaged.Checks), (*config.Check).UsesFiles) {
		onAll.Checks = request.Checks // one run, so that all checks run in parallel
		return c.project.Run(ctx, onAll, c.options)
	}
	results, err := c.project.Run(ctx, onAll, c.options)
	if err != nil {
		return nil, err
	}
	more, err := c.project.Run(ctx, onStaged, c.options)
	return append(results, slices.DeleteFunc(more, func(r checks.Result) bool { // both runs may show a need
		return slices.ContainsFunc(results, func(shown checks.Result) bool {
			return shown.Kind == r.Kind && shown.Name == r.Name && shown.Status == r.Status
		})
	})...), err
}

// needsAllFiles reports whether the commit can break files that it does not touch,
// by deleting a file or by changing a setting, the baseline or another input of a {files} check.
func (c *commit) needsAllFiles(check *config.Check) bool {
	if !check.UsesFiles() {
		return false
	}
	affects, isInFiles, named := c.affects(check), inputs.Matcher(check.Files), pathsInCommand(check)
	return c.redefined[check] || c.isStaged(checks.BaselineFile) || slices.ContainsFunc(c.staged, func(file string) bool {
		return affects(file) && (!isInFiles(file) || !c.isInIndex(file) || named[file] || programs.IsSettings(file))
	})
}

// pathsInCommand returns the paths, from the project's root, that the words of a check's command could be.
func pathsInCommand(check *config.Check) map[string]bool {
	named := map[string]bool{}
	for _, call := range shell.Calls(check.Command().Run) {
		for _, word := range slices.Concat(call.Env, call.Words) {
			named[path.Join(filepath.ToSlash(check.Command().Dir), word[strings.IndexByte(word, '=')+1:])] = true
		}
	}
	return named
}

func (c *commit) isInIndex(file string) bool {
	i, found := slices.BinarySearchFunc(c.entries, file, func(entry git.Entry, file string) int { return strings.Compare(entry.Path, file) })
	return found && c.entries[i].Mode != git.ModeSubmodule
}

// committedFiles lists the files of the index and of its submodules.
func (c *commit) committedFiles() []string {
	files := make([]string, 0, len(c.entries))
	for _, entry := range c.entries {
		if files = append(files, entry.Path); entry.Mode == git.ModeSubmodule {
			files = append(files, filesIn(c.files(), entry.Path)...)
		}
	}
	return files
}
