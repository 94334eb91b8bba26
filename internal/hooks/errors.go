package hooks

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/textfile"
)

var (
	// missingPattern matches the cause of an ERR that names a missing program, folder or variable.
	missingPattern = lazyre.New(`\bthe variable (\w+) is not set|\bdir "(.+?)" is not a folder|^(.+?) (?:was not found|is not executable)`)
	// commandFile matches the names of the files in which a project writes its commands.
	commandFile = lazyre.New(`^[^.]+$|\.(?:sh|bash|mk|toml)$|^(?:package|composer|deno)\.json$|^Taskfile\.`)
)

// missingName returns the program, folder or variable that an ERR reports as missing.
func missingName(r checks.Result) string {
	if r.Status != checks.Error || len(r.Failures) == 0 {
		return ""
	}
	switch m := missingPattern().FindStringSubmatch(r.Failures[0].Message); {
	case m == nil:
		return ""
	case m[2] != "":
		return m[2] + "/"
	default:
		return m[1] + m[3]
	}
}

// classifyErrors returns the indexes of the ERRs that the agent's edits caused. unexplained
// is the first other ERR of a check that could run when the conversation began.
func (c Call) classifyErrors(ctx context.Context, earlier conversation, s *state.State, results []checks.Result, relevant []*config.Check) (caused map[int]bool, unexplained error) {
	edited := sync.OnceValue(func() []string { return c.editedSince(ctx, earlier.Snapshot, s) })
	isRelevant, explained, caused := keysOf(relevant), map[string]bool{}, map[int]bool{}
	for i, r := range results {
		key := config.KeyOf(r)
		if r.Status != checks.Error || len(r.Failures) == 0 || !isRelevant[key] || !isCurrent(r) || earlier.AtStart == nil {
			continue
		}
		before, name := earlier.AtStart[key], c.relativeToRoot(missingName(r))
		if _, cached := explained[name]; !cached { // all routes of a server report the same name
			explained[name] = name != "" && (matchesFile(name, edited()) || name != c.relativeToRoot(before.Missing) && c.mentionCountChanged(ctx, name, edited(), earlier.Commit))
		}
		// An ignored file such as .venv/bin/pytest is in no snapshot, but it existed if the check ran at the beginning.
		wasThere := before.Exact && strings.Contains(name, "/") && filepath.IsLocal(name)
		if explained[name] || wasThere {
			caused[i] = true
		} else if before.Exact && unexplained == nil {
			unexplained = fmt.Errorf("%s: %s", r.Name, r.Failures[0].Message)
		}
	}
	return caused, unexplained
}

// editedSince lists the files that differ from a snapshot or, if that is no longer stored, from HEAD.
func (c Call) editedSince(ctx context.Context, snapshot string, s *state.State) []string {
	if before, err := inputs.Load(store.At(c.Project.Config.Root).Dir(), snapshot); err == nil {
		return inputs.Changed(before, s.Snapshot, nil)
	}
	files, _ := git.Changed(ctx, c.Project.Config.Root)
	return files
}

// relativeToRoot shortens an absolute path in the project, and keeps other names.
func (c Call) relativeToRoot(name string) string {
	if relative, err := filepath.Rel(c.Project.Config.Root, name); err == nil && filepath.IsLocal(relative) {
		return "./" + filepath.ToSlash(relative)
	}
	return name
}

// matchesFile reports whether name, relative to any folder, could be one of the files or a folder that holds one.
func matchesFile(name string, files []string) bool {
	isPath, end := strings.Contains(name, "/"), "/"+strings.ReplaceAll(path.Clean(name), "../", "")
	return slices.ContainsFunc(files, func(file string) bool {
		if file = "/" + file; isPath {
			return strings.Contains(file+"/", end+"/")
		}
		// A bare name is looked up on PATH, or is a module for python -m.
		return strings.HasSuffix(file, end) || strings.HasSuffix(file, end+".py") || strings.HasSuffix(file, end+"/__main__.py")
	})
}

// mentionCountChanged reports whether an edit to a script, a manifest or the configuration has added
// or removed the name since a commit, or else since HEAD.
func (c Call) mentionCountChanged(ctx context.Context, name string, files []string, commit string) bool {
	count := func(text string) (n int) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`;&|()${}=,@", r) }) {
			if word == strings.TrimSuffix(name, "/") {
				n++
			}
		}
		return n
	}
	return slices.ContainsFunc(files, func(file string) bool {
		if !commandFile().MatchString(path.Base(file)) {
			return false
		}
		now, _ := textfile.Read(filepath.Join(c.Project.Config.Root, file), maxCommandFile)
		committed := git.FileAt(ctx, c.Project.Config.Root, cmp.Or(commit, "HEAD"), file)
		return count(now) != count(committed)
	})
}

const maxCommandFile = 4 << 20
