package shell

import (
	"os/exec"
	"strings"
	"testing"
)

func TestQuotedWordsReachTheProgramUnchanged(t *testing.T) {
	words := []string{"plain", "", "two words", "it's", `it's "$HOME" \ ` + "`id`", "*", "~", "a=b", "done", "naïve", "no\u00a0break's", "tab\tand\nline"}
	out, err := exec.Command("sh", "-c", `printf '%s|' `+Quote(words...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
