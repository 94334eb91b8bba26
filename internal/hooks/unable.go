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
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/textfile"
)

var (
	// lack matches the cause of an ERR that names a missing program, folder or variable.
	lack = lazyre.New(`\bthe variable (\w+) is not set|\bdir "(.+?)" is not a folder|^(.+?) (?:was not found|is not executable)`)
	// commandFile matches the names of the files in which a project writes its commands.
	commandFile = lazyre.New(`^[^.]+$|\.(?:sh|bash|mk|toml)$|^(?:package|composer|deno)\.json$|^Taskfile\.`)
)

// lacking names what kept a check from running, if its cause does.
func lacking(r checks.Result) string {
	if r.Status != checks.Error || len(r.Failures) == 0 {
		return ""
	}
	switch m := lack().FindStringSubmatch(r.Failures[0].Message); {
	case m == nil:
		return ""
	case m[2] != "":
		return m[2] + "/"
	default:
		return m[1] + m[3]
	}
}

// judgeErrors returns the positions of the ERRs that the conversation's edits
// have caused. Of the others, it words the first whose check could run at the beginning.
func (c Call) judgeErrors(ctx context.Context, began conversation, state engine.State, results []checks.Result, judged []*config.Check) (caused map[int]bool, unexplained error) {
	edited := sync.OnceValue(func() []string { return c.editedSince(ctx, began.Snapshot, state) })
	isJudged, explained, caused := keysOf(judged), map[string]bool{}, map[int]bool{}
	for i, r := range results {
		key := config.KeyOf(r)
		if r.Status != checks.Error || len(r.Failures) == 0 || !isJudged[key] || !isCurrent(r) || began.Before == nil {
			continue
		}
		before, name := began.Before[key], c.fromRoot(lacking(r))
		if _, asked := explained[name]; !asked { // a thousand routes lack the same server
			explained[name] = name != "" && (namesOne(name, edited()) || name != c.fromRoot(before.Lacked) && c.mentionsChanged(ctx, name, edited(), began.Commit))
		}
		// Git may ignore a program of the project, such as .venv/bin/pytest, but a run has shown that it was there.
		wasThere := before.Exact && strings.Contains(name, "/") && filepath.IsLocal(name)
		if explained[name] || wasThere {
			caused[i] = true
		} else if before.Exact && unexplained == nil {
			unexplained = fmt.Errorf("%s: %s", r.Name, r.Failures[0].Message)
		}
	}
	return caused, unexplained
}

// editedSince lists the files that differ from a snapshot or, once that has been dropped, from HEAD.
func (c Call) editedSince(ctx context.Context, snapshot string, state engine.State) []string {
	if before, err := inputs.Load(store.At(c.Config.Root).Dir(), snapshot); err == nil {
		return inputs.Changed(before, state.Snapshot, nil)
	}
	files, _ := git.Changed(ctx, c.Config.Root)
	return files
}

// fromRoot shortens an absolute path in the project, and keeps other names.
func (c Call) fromRoot(name string) string {
	if relative, err := filepath.Rel(c.Config.Root, name); err == nil && filepath.IsLocal(relative) {
		return "./" + filepath.ToSlash(relative)
	}
	return name
}

// namesOne reports whether name could be one of the files, or a folder of one, from whichever folder the command ran in.
func namesOne(name string, files []string) bool {
	isPath, end := strings.Contains(name, "/"), "/"+strings.ReplaceAll(path.Clean(name), "../", "")
	return slices.ContainsFunc(files, func(file string) bool {
		if file = "/" + file; isPath {
			return strings.Contains(file+"/", end+"/")
		}
		// A bare name is looked up on PATH, or is a module for python -m.
		return strings.HasSuffix(file, end) || strings.HasSuffix(file, end+".py") || strings.HasSuffix(file, end+"/__main__.py")
	})
}

// mentionsChanged reports whether an edit to a script, a manifest or the configuration has added
// or removed the name since a commit, or else since HEAD.
func (c Call) mentionsChanged(ctx context.Context, name string, files []string, commit string) bool {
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
		now, _ := textfile.Read(filepath.Join(c.Config.Root, file), maxCommandFile)
		committed := git.FileAt(ctx, c.Config.Root, cmp.Or(commit, "HEAD"), file)
		return count(now) != count(committed)
	})
}

const maxCommandFile = 4 << 20
