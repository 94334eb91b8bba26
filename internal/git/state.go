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
	start := ReflogEnd(dir)
	return func() bool {
		added := ReflogSince(dir, start)
		return strings.Count(added, "\n") > strings.Count(added, "\tcommit")
	}
}

// ReflogEnd returns the position at which HEAD's reflog will get its next entry.
func ReflogEnd(dir string) int64 {
	if info, err := os.Stat(reflogPath(dir)); err == nil {
		return info.Size()
	}
	return 0
}

// ReflogSince returns the entries of HEAD's reflog from a position on.
func ReflogSince(dir string, start int64) string {
	file, err := os.Open(reflogPath(dir))
	if err != nil {
		return ""
	}
	defer file.Close()
	added, _ := io.ReadAll(io.NewSectionReader(file, start, 1<<20))
	return string(added)
}

func reflogPath(dir string) string {
	if own := folderOf(dir); own != "" {
		return filepath.Join(own, "logs", "HEAD")
	}
	return ""
}
