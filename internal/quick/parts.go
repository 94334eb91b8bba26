package quick

import (
	"context"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/focus"
	"github.com/verify/verify/internal/nearest"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
)

// parts are the files into which a check can be divided: its test files, or those that {files} stands for.
type parts struct {
	files []string
	// focus is nil if the files take the place of {files}.
	focus *focus.Focus
}

func partsOf(s *state.State, check *config.Check) parts {
	if check.Kind == checks.Tests {
		if f := focus.Of(s.Config.Root, *check.Command()); f != nil {
			return parts{files: f.TestFiles(s.Inputs(check)), focus: f}
		}
	}
	if check.UsesFiles() {
		return parts{files: s.Snapshot.Files(check.Files)}
	}
	return parts{}
}

func (p parts) has(file string) bool {
	_, found := slices.BinarySearch(p.files, file)
	return found
}

// scope runs the chosen files.
func (p parts) scope(chosen []string) state.Scope {
	if p.focus == nil {
		chosen = slices.Compact(slices.Sorted(slices.Values(chosen)))
		return state.Scope{Files: chosen, Part: &checks.Part{Files: chosen, Of: len(p.files)}}
	}
	settings := p.focus.Run(chosen)
	return state.Scope{Command: &settings, Part: &checks.Part{Files: p.focus.Covered(chosen, p.files), Of: len(p.files)}}
}

// query asks for the nearest of these tests.
func (p parts) query(ctx context.Context, s *state.State, check *config.Check) nearest.Query {
	q := s.Query(ctx, check)
	q.Tests, q.ByFolder, q.History = p.files, p.focus != nil && p.focus.ByFolder, map[string][]string{}
	q.Failed = slices.DeleteFunc(slices.Clone(q.Failed), func(file string) bool { return !p.has(file) })
	for _, b := range store.At(s.Config.Root).Breakages() {
		if p.has(b.Test) {
			q.History[b.File] = append(q.History[b.File], b.Test)
		}
	}
	return q
}

// likeliestPart returns the part of a check that is likeliest to fail, or else says why there is none.
func likeliestPart(ctx context.Context, s *state.State, check *config.Check) (part state.Scope, whyNot string) {
	p := partsOf(s, check)
	if len(p.files) == 0 {
		return part, whyUndivided(check, p)
	}
	q := p.query(ctx, s, check)
	chosen, none := p.toLint(s, check, q.Changed), "it takes none of the changed files"
	if check.Kind == checks.Tests {
		chosen, none = nearest.Choose(ctx, q), "no test is near "+phrase.ShortList(q.Changed)
	}
	if len(chosen) > 0 {
		part = p.scope(chosen)
		part.IsQuick = true
		return part, ""
	}
	if len(q.Changed) == 0 {
		none = "no input is known to have changed"
	}
	return part, none + ", so run it without --quick"
}

// toLint returns the changed files, and those in which the last partial run had findings.
func (p parts) toLint(s *state.State, check *config.Check, changed []string) []string {
	chosen := slices.Clone(changed)
	if record, _ := s.Record(check); record.Partial != nil && !checks.Passed(record.Partial.Results) {
		chosen = append(chosen, record.Partial.Results[0].Partial.Files...)
	}
	return slices.DeleteFunc(chosen, func(file string) bool { return !p.has(file) })
}

// whyUndivided names the key that would let a part of the check run.
func whyUndivided(check *config.Check, p parts) string {
	switch {
	case check.Command() == nil:
		return "run `verify " + string(check.Kind) + "`"
	case p.focus != nil:
		return "no input is named like a test, so set test_files"
	case check.UsesFiles():
		return "{files} stands for no file"
	case check.Kind == checks.Tests:
		return "set focus to a command that runs some of its files, such as \"pytest {tests}\""
	default:
		return "put {files} in its run to check only the changed files"
	}
}
