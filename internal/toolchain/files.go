package toolchain

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/textfile"
)

// maxScript limits the size of a script or manifest, in bytes.
const maxScript = 1 << 20

type fileKind int

const (
	absent fileKind = iota + 1
	regular
	folder
)

func (a *Analyzer) kind(location string) fileKind {
	if a.kinds[location] == 0 {
		a.kinds[location] = absent
		if info, err := os.Stat(location); err == nil && info.IsDir() {
			a.kinds[location] = folder
		} else if err == nil && info.Mode().IsRegular() {
			a.kinds[location] = regular
		}
	}
	return a.kinds[location]
}

// readText returns "" for a file that cannot be read.
func (a *Analyzer) readText(location string) string {
	text, known := a.texts[location]
	if !known && a.kind(location) == regular {
		text, _ = textfile.Read(location, maxScript)
		a.texts[location] = text
	}
	return text
}

func (a *Analyzer) readShebang(location string) []string {
	if a.kind(location) != regular {
		return nil
	}
	file, err := os.Open(location)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 256))
	line, _, _ := strings.Cut(string(head), "\n")
	if words, ok := strings.CutPrefix(line, "#!"); ok {
		return strings.Fields(words)
	}
	return nil
}

// glob is filepath.Glob with * as the only wildcard, because folder names may contain brackets.
func glob(pattern string) []string {
	star := strings.Index(pattern, "*")
	if star < 0 {
		if _, err := os.Lstat(pattern); err != nil {
			return nil
		}
		return []string{pattern}
	}
	dir := filepath.Dir(pattern[:star+1])
	part, rest, _ := strings.Cut(strings.TrimPrefix(pattern[len(dir):], string(filepath.Separator)), string(filepath.Separator))
	var found []string
	for _, name := range listDir(dir) {
		if ok, _ := filepath.Match(part, name); ok && !strings.Contains(name, "*") {
			found = append(found, glob(filepath.Join(dir, name, rest))...)
		}
	}
	return found
}

func listDir(dir string) []string {
	file, err := os.Open(dir + string(filepath.Separator) + ".") // the suffix fails on a FIFO, which would block
	if err != nil {
		return nil
	}
	defer file.Close()
	names, _ := file.Readdirnames(-1)
	slices.Sort(names)
	return names
}

func absPath(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}
