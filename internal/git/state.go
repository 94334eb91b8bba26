package git

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// TemporaryIndex returns the temporary index of a `git commit -a` or --only in progress in dir's repository, or "".
func TemporaryIndex(ctx context.Context, dir string) string {
	index := os.Getenv("GIT_INDEX_FILE")
	if !filepath.IsAbs(index) || filepath.Base(index) == "index" {
		return ""
	}
	usual, _ := Path(ctx, dir, "index")
	ours, _ := os.Stat(filepath.Dir(usual))
	if given, err := os.Stat(filepath.Dir(index)); err != nil || !os.SameFile(ours, given) {
		return ""
	}
	return index
}

// IndexListing returns text that changes with the index's paths and, if contents is set, with their contents.
func IndexListing(ctx context.Context, dir string, contents bool) string {
	cmd := command(ctx, dir, "ls-files", "-z", "--full-name")
	if contents {
		cmd.Args = append(cmd.Args, "--stage")
	}
	cmd.Args = append(cmd.Args, ":/")
	if index := TemporaryIndex(ctx, dir); index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
	}
	out, _ := output(cmd)
	return out
}

// RefListing returns text that changes with HEAD, the branches and the tags.
func RefListing(ctx context.Context, dir string) string {
	out, _ := output(command(ctx, dir, "show-ref", "--head"))
	return out
}

// WatchReflog returns a function that reports whether HEAD's reflog has gained entries other than
// commits. A stash, checkout, reset or rebase may have changed files and then restored them.
func WatchReflog(dir string) (moved func() bool) {
	top := FindWorkTree(dir)
	if top == "" {
		return func() bool { return false }
	}
	log := filepath.Join(top, ".git", "logs", "HEAD")
	if pointer, err := os.ReadFile(filepath.Join(top, ".git")); err == nil { // a linked working tree or a submodule
		if log = filepath.Join(strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:")), "logs", "HEAD"); !filepath.IsAbs(log) {
			log = filepath.Join(top, log)
		}
	}
	var start int64
	if info, err := os.Stat(log); err == nil {
		start = info.Size()
	}
	return func() bool {
		file, err := os.Open(log)
		if err != nil {
			return false
		}
		defer file.Close()
		added, _ := io.ReadAll(io.NewSectionReader(file, start, 1<<20))
		return strings.Count(string(added), "\n") > strings.Count(string(added), "\tcommit")
	}
}
