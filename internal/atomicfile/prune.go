package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// KeepNewest removes all but the n most recently modified files in dir.
func KeepNewest(dir string, n int) {
	entries, _ := os.ReadDir(dir)
	if len(entries) <= n {
		return
	}
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos[min(len(infos), n):] {
		os.Remove(filepath.Join(dir, info.Name()))
	}
}
