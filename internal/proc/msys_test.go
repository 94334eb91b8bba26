//go:build unix

package proc

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

func TestALongScriptRunsTheSameInPieces(t *testing.T) {
	script := "# first\n" + strings.Repeat(`printf %s '🙂 "$1" \\ é*'; `, 1500) + "\ncat <<END\n$0 $# $*\nEND\nfalse\nexit 3"
	for _, args := range [][]string{{"-c", script}, {"-e", "-c", script, "name", "a b", ""}} {
		split := splitLongScript(args)
		if slices.ContainsFunc(split, func(arg string) bool { return len(utf16.Encode([]rune(arg))) > 8186 }) {
			t.Error("MSYS would cut an argument")
		}
		whole, pieces := exec.Command("sh", args...), exec.Command("sh", split...)
		want, _ := whole.Output()
		if got, _ := pieces.Output(); len(got) == 0 || string(got) != string(want) || pieces.ProcessState.ExitCode() != whole.ProcessState.ExitCode() {
			t.Errorf("%s: got %v and %d bytes, want %v and %d", args[0], pieces.ProcessState, len(got), whole.ProcessState, len(want))
		}
	}
}
