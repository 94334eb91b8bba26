package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// searched lists a search path's folders in order. It leaves out git's own,
// which git puts first for its hooks and which holds a second copy of git.
func searched(searchPath string) []string {
	var folders []string
	for _, dir := range filepath.SplitList(searchPath) {
		if dir = filepath.Clean(dir); filepath.IsAbs(dir) && filepath.Base(dir) != "git-core" && !slices.Contains(folders, dir) {
			folders = append(folders, dir)
		}
	}
	return folders
}

// lookUp finds a program as the shell would, or gives the empty string.
func lookUp(program, searchPath string) string {
	for _, dir := range searched(searchPath) {
		if location, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return location
		}
	}
	return ""
}

// Replaced names a program that two values of PATH both find, but in different
// files. A test may start any program, so a pass holds only while there is none.
// A folder that merely adds programs, as hooks and editors do, replaces nothing.
func Replaced(before, now string) string {
	was, is := searched(before), searched(now)
	if slices.Equal(was, is) {
		return ""
	}
	listings := map[string][]string{}
	old, current := firstOfEach(was, listings), firstOfEach(is, listings)
	var replaced []string
	for name, dir := range current {
		// Agents bring their own ripgrep.
		if oldDir, had := old[name]; had && oldDir != dir && name != "rg" && !sameProgram(filepath.Join(oldDir, name), filepath.Join(dir, name)) {
			replaced = append(replaced, name)
		}
	}
	if len(replaced) == 0 {
		return ""
	}
	return slices.Min(replaced)
}

// firstOfEach gives the folder in which each name is found first. A project's
// own environment is left out, since only commands that name its programs use it.
func firstOfEach(folders []string, listings map[string][]string) map[string]string {
	first := map[string]string{}
	for _, dir := range slices.Backward(folders) {
		if _, known := listings[dir]; !known {
			listings[dir] = nil
			if !strings.Contains(dir, "node_modules") && matching(filepath.Join(dir, "..", "pyvenv.cfg")) == nil {
				listings[dir] = namesIn(dir)
			}
		}
		for _, name := range listings[dir] {
			first[name] = dir
		}
	}
	return first
}

// sameProgram is also true where one of the two is no program.
func sameProgram(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst != nil || errSecond != nil || first.IsDir() || second.IsDir() || os.SameFile(first, second) || isShimFor(a, b) || isShimFor(b, a) ||
		fileState(a, maxCompared) == fileState(b, maxCompared)
}

// isShimFor recognises a shim of pyenv and its like, which put the real program's folder first for all that it starts.
func isShimFor(shim, program string) bool {
	shims := filepath.Dir(shim)
	return filepath.Base(shims) == "shims" && within(filepath.Dir(shims), program)
}
