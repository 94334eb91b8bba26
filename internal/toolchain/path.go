package toolchain

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// pathFolders lists the folders of a PATH in order. It drops git-core, which git prepends for hooks
// and which holds a second copy of git.
func pathFolders(searchPath string) []string {
	var folders []string
	for _, dir := range filepath.SplitList(searchPath) {
		if dir = filepath.Clean(dir); filepath.IsAbs(dir) && filepath.Base(dir) != "git-core" && !slices.Contains(folders, dir) {
			folders = append(folders, dir)
		}
	}
	return folders
}

var windowsPathEntry = lazyre.New(`(?:[A-Za-z]:[/\\])?[^:;]*`)

// splitSearchPath splits a value such as bin:$PATH. On Windows, that has both sh's colons and the system's semicolons.
func splitSearchPath(value string) []string {
	if runtime.GOOS == "windows" {
		return windowsPathEntry().FindAllString(value, -1)
	}
	return filepath.SplitList(value)
}

// lookPath finds a program as the shell would, or returns "".
func lookPath(program, searchPath string) string {
	for _, dir := range pathFolders(searchPath) {
		if location, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return location
		}
	}
	return ""
}

// ReplacedProgram returns a program that resolves to different files under two values of PATH, or "". A test
// may start any program, so any such change makes a pass stale. Programs that are only added, as by
// hooks and editors, do not count.
func ReplacedProgram(before, now string) string {
	oldFolders, newFolders := pathFolders(before), pathFolders(now)
	if slices.Equal(oldFolders, newFolders) {
		return ""
	}
	listings := map[string][]string{}
	old, current := resolveAll(oldFolders, listings), resolveAll(newFolders, listings)
	// Agents bring their own ripgrep.
	maps.DeleteFunc(current, func(name, dir string) bool { return old[name] == "" || old[name] == dir || name == "rg" })
	for _, name := range slices.Sorted(maps.Keys(current)) {
		if !sameProgram(filepath.Join(old[name], name), filepath.Join(current[name], name)) {
			return name
		}
	}
	return ""
}

// resolveAll maps each program to the first folder that has it. It skips node_modules and virtualenvs,
// because a command that uses their programs has its own probes for them.
func resolveAll(folders []string, listings map[string][]string) map[string]string {
	first := map[string]string{}
	for _, dir := range slices.Backward(folders) {
		if _, known := listings[dir]; !known {
			listings[dir] = nil
			if !strings.Contains(dir, "node_modules") && glob(filepath.Join(dir, "..", "pyvenv.cfg")) == nil {
				listings[dir] = listDir(dir)
			}
		}
		for _, name := range listings[dir] {
			first[name] = dir
		}
	}
	return first
}

// sameProgram is also true if either path is missing or a folder.
func sameProgram(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst != nil || errSecond != nil || first.IsDir() || second.IsDir() || os.SameFile(first, second) || isShimFor(a, b) || isShimFor(b, a) ||
		fileState(a, maxHashed) == fileState(b, maxHashed)
}

// isShimFor recognises the shims of pyenv and similar tools, which put the real program first on the child's PATH.
func isShimFor(shim, program string) bool {
	shims := filepath.Dir(shim)
	return filepath.Base(shims) == "shims" && isWithin(filepath.Dir(shims), program)
}
