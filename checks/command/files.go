package command

import (
	"path/filepath"
	"runtime"
	"strings"

	"github.com/verify/verify/checks"
)

const filesMark = "{files}"

// arguments names the files from the command's folder, so that none looks like a flag.
func arguments(target checks.Target, folder string) []string {
	names := make([]string, len(target.Files))
	for i, file := range target.Files {
		name := filepath.Join(target.Root, file)
		if relative, err := filepath.Rel(folder, name); err == nil {
			name = relative
		}
		if names[i] = filepath.ToSlash(name); strings.HasPrefix(name, "-") {
			names[i] = "./" + names[i]
		}
	}
	return names
}

// batchBytes is what the files of one command may take. It leaves room for the
// environment, and for npm and npx, which pass all arguments on as one of at most 128 KiB.
func batchBytes() int {
	if runtime.GOOS == "windows" {
		return 7 << 10 // cmd.exe takes 8,191 characters
	}
	return 120 << 10
}

func inBatches(names []string) [][]string {
	const overhead = len(` ""`)
	var batches [][]string
	start, size := 0, 0
	for i, name := range names {
		if size += len(name) + overhead; size > batchBytes() && i > start {
			batches, start, size = append(batches, names[start:i]), i, len(name)+overhead
		}
	}
	return append(batches, names[start:])
}
