package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/verify/verify/internal/shell"
)

// MSYS is the layer on which the sh of Git for Windows runs. It changes the arguments that pass between it and other programs.

func hasMSYS(dir string) bool {
	return filepath.IsAbs(dir) && (exists(filepath.Join(dir, "msys-2.0.dll")) || exists(filepath.Join(dir, "cygwin1.dll")))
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
	var joined strings.Builder
	for piece := range slices.Chunk([]rune(args[at]), maxMSYSArgument) {
		pieces = append(pieces, string(piece))
		fmt.Fprintf(&joined, "${%d}", len(pieces))
	}
	return slices.Concat(args[:at], []string{fmt.Sprintf(`eval "shift %d; %s"`, len(pieces), joined.String()), name}, pieces, rest)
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
