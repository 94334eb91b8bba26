package precommit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/phrase"
)

// differences are the inputs that are not on disk as they are in the index.
type differences struct {
	// partial have both staged and unstaged edits.
	partial []string
	// importers have an unstaged edit in a line that names a file which the commit removes.
	importers []string
	other     []string
}

func (c *commit) differences(ctx context.Context, touched []*config.Check) (d differences, err error) {
	if len(touched) == 0 {
		return d, nil
	}
	affects := c.affects(touched...)
	candidates := slices.DeleteFunc(c.state.Snapshot.DiffIndex(c.entries), func(path string) bool { return !affects(path) })
	var importers []string
	var gitErr error
	var queries sync.WaitGroup
	if slices.ContainsFunc(candidates, c.isInIndex) {
		queries.Go(func() { importers, gitErr = c.unstagedImporters(ctx) })
	}
	unstaged, err := c.index.Unstaged(ctx, candidates)
	queries.Wait()
	for _, path := range unstaged {
		switch {
		case !affects(path):
		case c.isStaged(path):
			d.partial = append(d.partial, path)
		case slices.Contains(importers, path):
			d.importers = append(d.importers, path)
		default:
			d.other = append(d.other, path)
		}
	}
	return d, errors.Join(err, gitErr)
}

// unstagedImporters finds the files with an unstaged edit that stops referring to a file
// that the commit removes. The checks would see the corrected import, but the commit has the old one.
func (c *commit) unstagedImporters(ctx context.Context) ([]string, error) {
	const maxNames = 200 // the pattern is one argument of a command
	var names, modules []string
	for _, file := range c.staged {
		if len(names) == maxNames || c.isInIndex(file) || !strings.Contains(path.Base(file), ".") {
			continue
		}
		names = append(names, regexp.QuoteMeta(path.Base(file)))
		stem := strings.TrimSuffix(file, path.Ext(file))
		if slices.ContainsFunc(c.staged, func(other string) bool { return strings.HasPrefix(other, stem+".") && c.isInIndex(other) }) {
			continue // only its extension changed, which most imports leave out
		}
		module := strings.TrimSuffix(path.Base(file), path.Ext(file))
		if slices.Contains([]string{"index", "__init__", "mod"}, module) && path.Dir(file) != "." {
			module = path.Base(path.Dir(file))
		}
		modules = append(modules, regexp.QuoteMeta(cmp.Or(module, path.Base(file))))
	}
	if len(names) == 0 {
		return nil, nil
	}
	const gap, keywords = `[^[:alnum:]_-]`, "import|from|require|require_relative|include|use|mod"
	pattern := fmt.Sprintf(`(^|%[1]s)((%[2]s)|(%[3]s)(%[1]s.*)?%[1]s(%[4]s))(%[1]s|$)`,
		gap, strings.Join(names, "|"), keywords, strings.Join(append(modules, names[0]), "|"))
	edited, err := c.index.UnstagedMatching(ctx, pattern)
	reference, invalid := regexp.Compile(pattern)
	if invalid != nil { // a file name is not valid UTF-8
		return edited, err
	}
	count := func(text []byte) int {
		return len(slices.DeleteFunc(bytes.Split(text, []byte("\n")), func(line []byte) bool { return !reference.Match(line) }))
	}
	return slices.DeleteFunc(edited, func(file string) bool { // keep only the edits that remove a reference
		_, staged := c.index.Versions(ctx, file)
		now, _ := os.ReadFile(filepath.Join(c.project.Config.Root, file))
		return count(now) >= count(staged)
	}), err
}

// refusal says why the checks cannot judge the commit, or is empty.
func (d differences) refusal() string {
	const remedy = "; git add them, or set allow_partial = true under [hooks]"
	switch {
	case len(d.partial) > 0:
		return "staged, but with unstaged edits too: " + phrase.ShortList(d.partial) + remedy
	case len(d.importers) > 0:
		return "unstaged edits refer to a file that this commit removes: " + phrase.ShortList(d.importers) + remedy
	default:
		return ""
	}
}

func (d differences) warn(results []checks.Result) []checks.Result {
	var warnings []string
	if edited := slices.Concat(d.partial, d.importers); len(edited) > 0 {
		warnings = append(warnings, "checked with unstaged edits, so not as committed: "+phrase.ShortList(edited))
	}
	if len(d.other) > 0 {
		warnings = append(warnings, "the checks saw changes that are not in this commit: "+phrase.ShortList(d.other))
	}
	for i := range results {
		results[i].Warnings = slices.Concat(warnings, results[i].Warnings)
	}
	return results
}
