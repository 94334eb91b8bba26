package git

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Index is the index of the commit in progress. For `git commit -a` and --only, that is the temporary
// one in GIT_INDEX_FILE. Methods return sorted paths relative to the project's root, which may start
// with "../".
type Index struct {
	top, prefix string
}

// OpenIndex finds the working tree that holds root.
func OpenIndex(ctx context.Context, root string) (Index, error) {
	cmd := command(ctx, root, "rev-parse", "--show-toplevel", "--show-prefix")
	if tree := os.Getenv("GIT_WORK_TREE"); tree != "" && os.Getenv("GIT_DIR") != "" {
		tree, _ = filepath.Abs(tree) // with git --git-dir, the tree has no .git
		dir, _ := filepath.Abs(os.Getenv("GIT_DIR"))
		cmd.Env = append(cmd.Env, "GIT_WORK_TREE="+tree, "GIT_DIR="+dir)
	} else if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
		return Index{top: root}, nil // the usual case needs no process
	}
	out, err := outputLine(cmd)
	top, prefix, _ := strings.Cut(out, "\n")
	return Index{top, prefix}, err
}

func (x Index) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := command(ctx, x.top, args...) // GIT_INDEX_FILE and GIT_DIR are relative to the top
	cmd.Env = os.Environ()
	return cmd
}

// Staged lists the paths that differ from HEAD.
func (x Index) Staged(ctx context.Context) ([]string, error) {
	return x.diff(ctx, "--cached", "--ignore-submodules=none")
}

// UnstagedMatching lists the files in which an unstaged edit adds or removes a
// line that matches a POSIX extended regular expression.
func (x Index) UnstagedMatching(ctx context.Context, pattern string) ([]string, error) {
	return x.diff(ctx, "--no-textconv", "-G"+pattern)
}

func (x Index) diff(ctx context.Context, options ...string) ([]string, error) {
	// Without this setting, git diff (2.39) rewrites the index to refresh its file times.
	args := []string{"-c", "diff.autoRefreshIndex=false", "diff", "--name-only", "-z", "--no-renames"}
	paths, err := outputRecords(x.command(ctx, append(args, options...)...))
	for i := range paths {
		paths[i] = relativeTo(x.prefix, paths[i])
	}
	slices.Sort(paths)
	return paths, err
}

// Versions returns a file's content in HEAD and in the index. A missing version is empty.
func (x Index) Versions(ctx context.Context, file string) (committed, staged []byte) {
	read := func(revision string) []byte {
		content, _ := x.command(ctx, "cat-file", "blob", revision+":"+path.Join(x.prefix, file)).Output()
		return content
	}
	var both sync.WaitGroup
	both.Go(func() { committed = read("HEAD") })
	staged = read(":0")
	both.Wait()
	return committed, staged
}

// Entry is a path in the index, with its mode in octal and its object's id.
type Entry struct {
	Path, Mode, ID string
}

// The modes of entries.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeLink       = "120000"
	ModeSubmodule  = "160000"
)

// Entries lists the whole index.
func (x Index) Entries(ctx context.Context) ([]Entry, error) {
	var size int64
	if info, err := os.Stat(filepath.Join(FolderAt(x.top), "index")); err == nil {
		size = info.Size() // about that of the list
	}
	out, err := outputOfSize(x.command(ctx, "ls-files", "-z", "--stage"), size)
	entries := make([]Entry, strings.Count(out, "\x00"))
	for i := range entries {
		var line string // MODE ID STAGE\tPATH
		line, out, _ = strings.Cut(out, "\x00")
		fields, name, _ := strings.Cut(line, "\t")
		entries[i].Path = relativeTo(x.prefix, name)
		entries[i].Mode, fields, _ = strings.Cut(fields, " ")
		entries[i].ID, _, _ = strings.Cut(fields, " ")
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, err
}

// Unstaged lists the candidates that are untracked or differ from the index. It may also list non-candidates.
func (x Index) Unstaged(ctx context.Context, candidates []string) ([]string, error) {
	const maxPathspecs = 50 // with more, checking every file is as fast
	if len(candidates) == 0 {
		return nil, nil
	}
	args := slices.Concat([]string{"--literal-pathspecs"}, statusArguments, []string{"--"})
	if len(candidates) <= maxPathspecs {
		for _, candidate := range candidates {
			if name := path.Join(x.prefix, candidate); filepath.IsLocal(name) {
				args = append(args, name)
			}
		}
	}
	return runStatus(x.command(ctx, args...), x.prefix, func(code string) bool { return code[1] != ' ' })
}
