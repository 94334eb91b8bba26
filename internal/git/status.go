package git

import (
	"context"
	"os/exec"
	"path"
	"slices"
	"strings"
)

var statusArguments = []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"}

// Changed lists the files that differ from HEAD, relative to root. A path may lead out of it.
func Changed(ctx context.Context, root string) ([]string, error) {
	return status(command(ctx, root, statusArguments...), Prefix(ctx, root), func(string) bool { return true })
}

// status lists, in order, the paths whose two-letter code is wanted.
func status(cmd *exec.Cmd, prefix string, wanted func(code string) bool) ([]string, error) {
	entries, err := records(cmd)
	var paths []string
	for _, entry := range entries {
		if len(entry) > len("XY ") && wanted(entry[:len("XY")]) {
			paths = append(paths, relative(prefix, entry[len("XY "):]))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// relative turns a path from the repository's root into one from prefix.
func relative(prefix, file string) string {
	up := 0
	for prefix != "" && !strings.HasPrefix(file, prefix) {
		prefix, _ = path.Split(strings.TrimSuffix(prefix, "/"))
		up++
	}
	return strings.Repeat("../", up) + strings.TrimSuffix(file[len(prefix):], "/")
}
