package git

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// Change is how a file differs between HEAD, the index and the working tree.
type Change struct {
	// Path is relative to the project's root, and may lead out of it.
	Path string
	// Staged is a difference from HEAD in the index, and Unstaged one from the
	// index in the working tree. An untracked file is unstaged.
	Staged, Unstaged bool
}

// Changed lists the files that differ from HEAD, relative to root.
func Changed(ctx context.Context, root string) ([]string, error) {
	changes, err := status(statusCommand(ctx, root), Prefix(ctx, root))
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths, err
}

// Committing lists the changes as the commit under way sees them. Under -a and
// --only, git names a temporary index in the hook's variables.
func Committing(ctx context.Context, root string) ([]Change, error) {
	top, prefix, err := locate(ctx, root)
	if err != nil {
		return nil, err
	}
	cmd := statusCommand(ctx, top) // the variables' paths are relative to it
	cmd.Env = os.Environ()
	return status(cmd, prefix)
}

// locate finds the working tree of the commit under way, and root's prefix in it.
func locate(ctx context.Context, root string) (top, prefix string, err error) {
	cmd := command(ctx, root, "rev-parse", "--show-toplevel", "--show-prefix")
	if tree := os.Getenv("GIT_WORK_TREE"); tree != "" && os.Getenv("GIT_DIR") != "" {
		tree, _ = filepath.Abs(tree) // as under git --git-dir, where no .git marks the tree
		dir, _ := filepath.Abs(os.Getenv("GIT_DIR"))
		cmd.Env = append(cmd.Env, "GIT_WORK_TREE="+tree, "GIT_DIR="+dir)
	} else if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
		return root, "", nil // the usual case needs no process
	}
	out, err := line(cmd)
	top, prefix, _ = strings.Cut(out, "\n")
	return top, prefix, err
}

func statusCommand(ctx context.Context, dir string) *exec.Cmd {
	return command(ctx, dir, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
}

func status(cmd *exec.Cmd, prefix string) ([]Change, error) {
	entries, err := records(cmd)
	changes := make([]Change, 0, len(entries))
	for _, entry := range entries {
		if len(entry) > len("XY ") {
			changes = append(changes, Change{
				Path:     relative(prefix, entry[len("XY "):]),
				Staged:   entry[0] != ' ' && entry[0] != '?',
				Unstaged: entry[1] != ' ',
			})
		}
	}
	return changes, err
}

// relative turns a path from the repository's root into one from prefix.
func relative(prefix, file string) string {
	up := ""
	for prefix != "" && !strings.HasPrefix(file, prefix) {
		prefix, _ = path.Split(strings.TrimSuffix(prefix, "/"))
		up += "../"
	}
	return up + strings.TrimSuffix(file[len(prefix):], "/")
}
