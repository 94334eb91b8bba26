// Package git queries a project's repository. It never writes the index.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// repositoryVariables is the output of `git rev-parse --local-env-vars` across git versions, except
// the variables for `git -c`, which git itself passes to other repositories.
var repositoryVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG",
	"GIT_DIR", "GIT_GRAFT_FILE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE",
	"GIT_INTERNAL_SUPER_PREFIX", "GIT_NO_REPLACE_OBJECTS", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
	"GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
}

// WithoutRepositoryEnv drops variables such as GIT_DIR. Git sets them for hooks, and they would point a
// child's git commands at the user's repository from any folder.
func WithoutRepositoryEnv(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(assignment string) bool {
		name, _, _ := strings.Cut(assignment, "=")
		return slices.Contains(repositoryVariables, name)
	})
}

// command returns a git command that finds the repository from dir, even inside a hook.
func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir, cmd.Env = dir, WithoutRepositoryEnv(os.Environ())
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	return outputOfSize(cmd, 0)
}

// outputOfSize makes room for the expected number of bytes, which spares a long output being copied as it grows.
func outputOfSize(cmd *exec.Cmd, expected int64) (string, error) {
	var out, complaint strings.Builder
	out.Grow(int(expected))
	cmd.Stdout, cmd.Stderr = &out, &complaint
	err := cmd.Run()
	if _, ended := errors.AsType[*exec.ExitError](err); ended && complaint.Len() > 0 {
		err = fmt.Errorf("git: %s", strings.TrimSpace(complaint.String()))
	}
	return out.String(), err
}

func outputLine(cmd *exec.Cmd) (string, error) {
	out, err := output(cmd)
	return strings.TrimSuffix(out, "\n"), err
}

func outputRecords(cmd *exec.Cmd) ([]string, error) {
	out, err := output(cmd)
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

// FindWorkTree returns the top of the working tree that holds dir, or "". It only looks for .git,
// without running git.
func FindWorkTree(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			if _, err := os.Lstat(filepath.Join(dir, ".git", "HEAD")); !info.IsDir() || !errors.Is(err, os.ErrNotExist) {
				return dir
			}
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Files lists the tracked and unignored files under dir and the other paths, plus ignored .env* files.
// A submodule or nested repository is listed as its folder.
func Files(ctx context.Context, dir string, others ...string) ([]string, error) {
	// Patterns on the command line override .gitignore. A folder named .env is a virtualenv.
	args := []string{"--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=!.env*", "--exclude=.env/"}
	if len(others) > 0 {
		args = slices.Concat(args, []string{"--", "."}, others)
	}
	return outputRecords(command(ctx, dir, args...))
}

// Prefix returns dir's path within the repository, with a trailing slash. It is "" at the top and outside git.
func Prefix(ctx context.Context, dir string) string {
	prefix, _ := outputLine(command(ctx, dir, "rev-parse", "--show-prefix"))
	return prefix
}

// TopLevel returns the root of the working tree that holds dir.
func TopLevel(ctx context.Context, dir string) (string, error) {
	return outputLine(command(ctx, dir, "rev-parse", "--show-toplevel"))
}

// Path resolves a name in the git folder, such as "hooks", as git itself does.
func Path(ctx context.Context, dir, name string) (string, error) {
	return outputLine(command(ctx, dir, "rev-parse", "--path-format=absolute", "--git-path", name))
}

// ConfigValue returns a configuration value and the scope that set it, such as "global".
func ConfigValue(ctx context.Context, dir, key string) (scope, value string) {
	out, _ := outputLine(command(ctx, dir, "config", "--show-scope", "--get", key))
	scope, value, _ = strings.Cut(out, "\t")
	return scope, value
}

// FileAtHead returns HEAD's id, and the content at HEAD of a file relative to dir. The id is empty
// outside git and before the first commit.
func FileAtHead(ctx context.Context, dir, file string) (commit string, content []byte, tracked bool) {
	if FindWorkTree(dir) == "" {
		return "", nil, false
	}
	cmd := command(ctx, dir, "cat-file", "--batch", "--follow-symlinks")
	cmd.Stdin = strings.NewReader("HEAD\nHEAD:./" + file + "\n")
	out, _ := output(cmd)
	commit, _, rest := nextObject(out, "commit")
	blob, text, _ := nextObject(rest, "blob")
	return commit, []byte(text), blob != ""
}

// FileAt returns the content at a commit of a file relative to dir, or "" if it is missing.
func FileAt(ctx context.Context, dir, commit, file string) string {
	content, _ := output(command(ctx, dir, "cat-file", "blob", "--end-of-options", commit+":./"+file))
	return content
}

// nextObject reads "ID TYPE SIZE\nCONTENT\n", as cat-file --batch writes it.
func nextObject(out, wanted string) (id, content, rest string) {
	header, rest, _ := strings.Cut(out, "\n")
	var kind string
	var size int
	if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil || kind != wanted || size >= len(rest) {
		return "", "", ""
	}
	return id, rest[:size], rest[size+1:]
}
