package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

// MSYS is the layer on which the sh of Git for Windows runs. It changes the arguments that pass between it and other programs.

// usesMSYS reports whether a program is the sh or bash of Git for Windows, MSYS2 or Cygwin, or Git's launcher for it.
func usesMSYS(program string) bool {
	dir, name := filepath.Split(strings.ToLower(program))
	return (name == "sh.exe" || name == "bash.exe") && (hasMSYS(dir) || hasMSYS(filepath.Join(dir, `..\usr\bin`)))
}

func hasMSYS(dir string) bool {
	return filepath.IsAbs(dir) && (exists(filepath.Join(dir, "msys-2.0.dll")) || exists(filepath.Join(dir, "cygwin1.dll")))
}

var startsWithDrive = lazyre.New(`^[A-Za-z]:`)

// msysCommandLine quotes every argument. MSYS expands globs, braces and apostrophes outside of quotes, and
// inside them it reads \\ as one backslash, unless the argument starts with a drive.
func msysCommandLine(program string, args []string) string {
	line := `"` + program + `"`
	for _, arg := range splitLongScript(args) {
		start := ""
		if startsWithDrive().MatchString(arg) { // a quote after the letter hides the drive
			start, arg = arg[:1], arg[1:]
		}
		line += " " + start + `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(arg) + `"`
	}
	return line
}

// maxMSYSArgument is in characters. MSYS silently cuts a quoted argument after 8,186 UTF-16 units, and a character has up to two.
const maxMSYSArgument = 4000

// splitLongScript takes a shell's arguments, and passes a long script in pieces that the shell joins again.
func splitLongScript(args []string) []string {
	at := shell.Call{Words: append([]string{"sh"}, args...)}.InlineScriptIndex() - 1
	if at < 0 || len(args[at]) <= maxMSYSArgument {
		return args
	}
	name, rest := "sh", args[at+1:]
	if len(rest) > 0 {
		name, rest = rest[0], rest[1:]
	}
	var pieces []string
	joined := ""
	for piece := range slices.Chunk([]rune(args[at]), maxMSYSArgument) {
		pieces = append(pieces, string(piece))
		joined += fmt.Sprintf("${%d}", len(pieces))
	}
	return slices.Concat(args[:at], []string{fmt.Sprintf(`eval "shift %d; %s"`, len(pieces), joined), name}, pieces, rest)
}

// TypedPath returns a URL's path as it was typed in Git Bash, which turns /cart into
// C:/Program Files/Git/cart, and /p/1 into P:/1. It leaves any other argument as it is.
func TypedPath(arg string) string {
	drive, rest, found := strings.Cut(arg, ":/")
	if runtime.GOOS != "windows" || !found || len(drive) != 1 {
		return arg
	}
	for i, r := range arg {
		if r == '/' && hasMSYS(arg[:i]+"/usr/bin") {
			return arg[i:]
		}
	}
	switch first := "/" + strings.ToLower(drive); {
	case rest == "":
		return first
	case exists(arg):
		return arg
	default:
		return first + "/" + rest
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
