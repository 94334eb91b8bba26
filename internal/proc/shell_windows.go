package proc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var errNoShell = errors.New("commands run in sh, which was not found; install Git for Windows, as with `winget install Git.Git`")

// findShell falls back to the sh.exe of Git for Windows, whose installer leaves it off PATH.
func findShell() (string, error) {
	if sh, err := exec.LookPath("sh"); err == nil {
		return followShim(sh), nil
	}
	for _, root := range gitRoots() {
		// The first is a launcher that sets PATH. MinGit has only the second.
		for _, name := range []string{`bin\sh.exe`, `usr\bin\sh.exe`} {
			if sh := filepath.Join(root, name); filepath.IsAbs(sh) && exists(sh) {
				return sh, nil
			}
		}
	}
	return "", errNoShell
}

// gitRoots lists where Git may be installed: above a git.exe in cmd, bin, mingw64\bin or
// mingw64\libexec\git-core, or else in one of its installer's places.
func gitRoots() (roots []string) {
	if git, err := exec.LookPath("git"); err == nil {
		dir := filepath.Dir(followShim(git))
		for range 3 {
			if dir = filepath.Dir(dir); dir != filepath.Dir(dir) { // any user can make C:\bin
				roots = append(roots, dir)
			}
		}
	}
	return append(roots, filepath.Join(os.Getenv("ProgramFiles"), "Git"), filepath.Join(os.Getenv("LocalAppData"), "Programs", "Git"))
}

var shimTarget = lazyre.New(`(?m)^\x{FEFF}?path\s*=\s*"?([^"\r\n]+)`)

// followShim returns the program that a shim of Scoop starts, which a .shim file beside it names.
func followShim(program string) string {
	text, _ := os.ReadFile(strings.TrimSuffix(program, filepath.Ext(program)) + ".shim")
	if target := shimTarget().FindSubmatch(text); target != nil && exists(string(target[1])) {
		return string(target[1])
	}
	return program
}

// usesMSYS reports whether a program is the sh or bash of Git for Windows, MSYS2 or Cygwin, or Git's launcher for it.
func usesMSYS(program string) bool {
	dir, name := filepath.Split(strings.ToLower(program))
	return (name == "sh.exe" || name == "bash.exe") && (hasMSYS(dir) || hasMSYS(filepath.Join(dir, `..\usr\bin`)))
}

var startsWithDrive = lazyre.New(`^[A-Za-z]:`)

// msysCommandLine quotes every argument. MSYS expands globs, braces and apostrophes outside of quotes, and
// inside them it reads \\ as one backslash, unless the argument starts with a drive.
func msysCommandLine(program string, args []string) string {
	words := []string{`"` + program + `"`}
	for _, arg := range splitLongScript(args) {
		start := ""
		if startsWithDrive().MatchString(arg) { // a quote after the letter hides the drive
			start, arg = arg[:1], arg[1:]
		}
		words = append(words, start+`"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(arg)+`"`)
	}
	return strings.Join(words, " ")
}
