package hooks

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/nearest"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/textfile"
)

// olderThan returns a function that gives the failures of a check's result that are older than the conversation.
//
// If the agent edited a file before the conversation's first run had ended, there is no result for the files
// that it began with. A failure then counts as older if the edits cannot have caused it.
func (c Call) olderThan(ctx context.Context, record conversation, s *state.State) func(*config.Check, checks.Result) failures.Known {
	edited := sync.OnceValue(func() []string {
		before, err := inputs.Load(store.At(s.Config.Root).Dir(), record.Snapshot)
		if err != nil {
			return nil // then any failure may be new
		}
		return inputs.Changed(before, s.Snapshot, nil)
	})
	sources := c.sources(ctx, s)
	return func(check *config.Check, r checks.Result) failures.Known {
		atStart := record.AtStart[check.Key()]
		if atStart.Exact || !atStart.Awaited || check.Command() == nil {
			return atStart.known()
		}
		isInput := c.Project.Loader.IsInput(check)
		q := nearest.Query{Root: s.Config.Root, Files: s.Inputs(check), Base: record.Commit}
		q.Changed = slices.DeleteFunc(slices.Clone(edited()), func(file string) bool { return !isInput(file) })
		mayAffect := map[string]bool{}
		r.Failures = slices.DeleteFunc(slices.Clone(r.Failures), func(f checks.Failure) bool {
			test := ""
			if check.Kind == checks.Tests {
				test = sources().TestFile(f)
			}
			if _, known := mayAffect[test]; !known {
				mayAffect[test] = len(q.Changed) == 0 || namesAny(scriptsOf(s.Config.Root, check), q.Changed) || nearest.MayAffect(ctx, q, test)
			}
			return mayAffect[test] || namesAny(strings.Join(slices.Concat([]string{f.Path, f.Message}, f.Detail), "\n"), q.Changed)
		})
		known := atStart.known()
		if len(r.Failures) > 0 {
			unaffected := failures.KnownOf([]checks.Result{r})
			for key, n := range known {
				unaffected[key] = max(unaffected[key], n)
			}
			return unaffected
		}
		return known
	}
}

// scriptsOf returns a check's command, and the text of the files that are words of it.
func scriptsOf(root string, check *config.Check) string {
	command := check.Command()
	texts := []string{command.Run}
	for word := range strings.FieldsSeq(command.Run) {
		text, _ := textfile.Read(filepath.Join(root, command.Dir, word), maxCommandFile)
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n")
}

// namesAny reports whether the text has the base name of one of the files, or a glob of its extension.
func namesAny(text string, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		return strings.Contains(text, path.Base(file)) || path.Ext(file) != "" && strings.Contains(text, "*"+path.Ext(file))
	})
}
