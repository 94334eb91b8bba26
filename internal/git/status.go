package git

import (
	"context"
	"os/exec"
	"path"
	"slices"
	"strings"
)

var statusArguments = []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"}

// Changed lists the files that differ from HEAD, relative to root. A path may start with "../".
func Changed(ctx context.Context, root string) ([]string, error) {
	return runStatus(command(ctx, root, statusArguments...), Prefix(ctx, root), func(string) bool { return true })
}

// runStatus returns the sorted paths whose two-letter status code is wanted.
func runStatus(cmd *exec.Cmd, prefix string, wanted func(code string) bool) ([]string, error) {
	entries, err := outputRecords(cmd)
	var paths []string
	for _, entry := range entries {
		if len(entry) > len("XY ") && wanted(entry[:len("XY")]) {
			paths = append(paths, relativeTo(prefix, entry[len("XY "):]))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// relativeTo converts a path from the top of the repository into one relative to prefix.
func relativeTo(prefix, file string) string {
	up := 0
	for prefix != "" && !strings.HasPrefix(file, prefix) {
		prefix, _ = path.Split(strings.TrimSuffix(prefix, "/"))
		up++
	}
	return strings.Repeat("../", up) + strings.TrimSuffix(file[len(prefix):], "/")
}
