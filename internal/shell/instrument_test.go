//go:build unix

package shell

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// shells returns /bin/sh, bash and those in VERIFY_TEST_SHELLS.
func shells() []string {
	all := append([]string{"/bin/sh"}, strings.Fields(os.Getenv("VERIFY_TEST_SHELLS"))...)
	if bash, err := exec.LookPath("bash"); err == nil {
		all = append(all, bash)
	}
	return all
}

// runIn returns a script's output and exit status. The script can call `bad`, which exits 3.
func runIn(t *testing.T, shell, script string) (string, int) {
	t.Helper()
	cmd := exec.Command(shell, "-c", strings.ReplaceAll(script, "bad", "sh bad"))
	cmd.Dir = t.TempDir()
	for name, text := range map[string]string{"bad": "echo oops; exit 3", "words": "one\ntwo\n", "late": "seq 50000; exit 3", "endless": "trap '' PIPE; yes 2>/dev/null"} {
		if err := os.WriteFile(filepath.Join(cmd.Dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	output, _ := cmd.Output()
	return string(output), cmd.ProcessState.ExitCode()
}

// firstHiddenFailure also checks that instrumenting changes neither the output nor the exit status.
func firstHiddenFailure(t *testing.T, shell, script string) string {
	t.Helper()
	w, log := Instrument(script, nil), filepath.Join(t.TempDir(), "it's a log")
	want, wantCode := runIn(t, shell, script)
	if got, code := runIn(t, shell, w.Script(log)); got != want || code != wantCode {
		t.Errorf("%s: %s gave %q and %d, but watched %q and %d:\n%s", shell, script, want, wantCode, got, code, w.Script(log))
	}
	text, _ := os.ReadFile(log)
	for _, f := range w.Failures(string(text)) {
		if !f.Handled {
			return f.Command
		}
	}
	return ""
}

func TestHiddenFailuresAreFound(t *testing.T) {
	for script, want := range map[string]string{
		"bad | tee log":                                        "bad",
		"echo a|bad 2>&1|cat":                                  "bad 2>&1",
		"bad; echo cleaned":                                    "bad",
		"# first\nbad # why\n\nexit 0":                         "bad",
		"bad \\\n  -v\ntrue":                                   "bad \\\n  -v",
		`bad; echo "status $?"`:                                "bad",
		"bad | cat; exit $?":                                   "bad",
		"bad | cat || exit 1":                                  "bad",
		"if ! bad | cat; then exit 1; fi":                      "bad",
		"if bad | cat; then true; else exit 1; fi":             "bad",
		"die() { exit 1; }; bad | cat || die":                  "bad",
		"bad | cat && echo fine":                               "bad",
		"bad && echo built; true":                              "bad",
		"[ -f words ] && bad && true; true":                    "bad",
		"true && false || bad; true":                           "bad",
		"bad >/dev/null 2>&1 && true; true":                    "bad >/dev/null 2>&1",
		"set -e; bad | cat":                                    "bad",
		"set -e; { bad; true; } | cat":                         "{ bad; true; }",
		"set -e; bad && true; true":                            "bad",
		"set +e; true; set -e; bad | cat":                      "bad",
		"exec bad | cat":                                       "exec bad",
		"(exit 4); true":                                       "(exit 4)",
		"(bad; true) && true":                                  "bad",
		"{ bad; true; } >log":                                  "bad",
		"if true; then bad; fi; true":                          "bad",
		"case a in a) bad;; esac; true":                        "bad",
		"for f in no words; do test -f $f; done":               "test -f $f",
		"cat words | while read w; do test $w = two; done":     "test $w = two",
		"cat words | while read w; do exit 1; done; true":      "while read w; do exit 1; done",
		"bad >a & true & wait":                                 "bad >a",
		"for i in 1 2; do bad >a & done; wait":                 "bad >a",
		"bad >a & a=$!; true & wait $a $!":                     "bad >a",
		"f() { bad; true; }; f":                                "bad",
		"f() { return 2; }; f; true":                           "f",
		"! grep one words; ! grep six words":                   "! grep one words",
		"grep -q six words; true":                              "grep -q six words",
		"test -f no && test -f words; true":                    "test -f no",
		"grep one missing | wc -l":                             "grep one missing",
		"cd missing; true":                                     "cd missing",
		`out=$(bad); echo "$out"`:                              "bad",
		`test -z "$(bad >log)"`:                                "bad >log",
		"test -z \"`bad >log`\"":                               "bad >log",
		"export A=$(bad); true":                                "bad",
		"A=$(bad) true":                                        "bad",
		"for f in $(bad); do true; done":                       "bad",
		`bad; rc=$?; echo "status $rc" >&2`:                    "bad",
		`out=$(bad); echo "${out:-clean}"`:                     "bad",
		`out=$(bad 2>/dev/null); echo "$out"`:                  "bad 2>/dev/null",
		`out=$(bad >log 2>/dev/null); [ -z "$out" ] || exit 1`: "bad >log 2>/dev/null",
		`files=$(cat missing); [ -z "$files" ] || true`:        "cat missing",
		"echo 'sleep 0.1; exit 3' >eslint; chmod +x eslint; ./eslint & true # why": "./eslint",
		"set -e; bad >a & while kill -0 $! 2>/dev/null; do sleep 0.01; done":       "bad >a",
		"sh late | head -n 1":                                    "sh late",
		"bad <<EOF | cat\n$HOME; false\nEOF\ntrue":               "bad <<EOF",
		"cat <<'EOF' >a && bad\nit's\nEOF\ntrue":                 "bad",
		"echo 'é'; trap 'echo left' EXIT; no-such-program; true": "no-such-program",
	} {
		for _, shell := range shells() {
			if got := firstHiddenFailure(t, shell, script); got != want {
				t.Errorf("%s: %s: got %q, want %q", shell, script, got, want)
			}
		}
	}
}

func TestExpectedFailuresAreNotReported(t *testing.T) {
	for _, script := range []string{
		"yes | head -n 1",
		"yes | cat | head -n 1",
		"sh endless | head -n 1",
		"while echo y; do sleep 0.01; done | head -n 1",
		"grep six words || true; true",
		"bad | cat || true",
		"(bad; true) || :",
		"! grep six words; ! bad | grep six; true",
		"set -e; ! true || true; [ -f no ] && bad; echo on",
		"grep six words | wc -l",
		"echo words | xargs grep six | sort",
		"cat words | grep -v . ; true",
		"(cd . && grep six words) | wc -l",
		"for f in words; do grep six $f; done | wc -l",
		"diff words late | wc -l",
		"ls *.orig 2>/dev/null | wc -l",
		`n=$(grep -c six words); test $n = 0`,
		`test -z "$(grep six words)"`,
		`test "$(bad)" = oops`,
		`test "$(bad >log; echo $?)" -ne 0`,
		"if bad | cat; then true; fi; while bad; do true; done; true",
		"if ! bad | grep -q oops; then exit 1; fi",
		"until test -f a; do touch a; bad; done; true",
		"[ -f .env ] && . ./.env; true",
		"command -v no-such-program >/dev/null && bad; true",
		"no-such-program --version >/dev/null 2>&1 && bad; true",
		"bad && exit 1; true",
		"( [ -f no ] && exit 1 ); true",
		"for i in no words; do cat $i && break; done; true",
		"bad; test $? = 3",
		"bad; code=$?; rm -f log; [ $code = 3 ]",
		"bad\nif [ $? -ne 3 ]; then exit 1; fi",
		"{ bad; }; case $? in 3) ;; *) exit 1;; esac",
		"{ bad; echo $? >code; } | cat",
		"set +e; bad; set -e; true",
		"rm missing; mkdir .; true",
		"sleep 600 & p=$!; true; kill -9 $p; wait $p; true",
		"bad >a & wait $! || true",
		"f() { bad; true; }; if f; then true; fi",
		"f() { [ -f no ] && bad; }; f; true",
		"f() { f; }; true",
		`TAG=$(bad 2>/dev/null); echo "${TAG:-dev}"`,
		`export TAG="$(git describe 2>/dev/null | cut -c2-)"; true`,
		`PORT=$(cat .port); echo "${PORT:=80}"`,
		`BASE=$(git merge-base a b); [ -n "$BASE" ] || BASE=HEAD`,
		`V=$(bad 2>/dev/null); if [ -n "$V" ]; then echo "$V"; fi`,
		"for f in $(ls *.sh) $(grep -l six words); do bad; done",
		"export $(cat .env | xargs) A=b; true",
		`bad; rc=$?; echo "$rc"; test $((rc - 3)) = 0`,
		`bad; rc=$?; echo "$rc" | grep -q 3`,
		"sh -c 'while [ -f words ]; do sleep 0.1; done; exit 3' >a 2>&1 & true",
		"bad serve >a & while kill -0 $! 2>/dev/null; do sleep 0.01; done",
		"sleep 600 >a 2>&1 & trap 'kill -9 $!' EXIT; exit 0",
		`echo "never closed; bad`,
	} {
		for _, shell := range shells() {
			if got := firstHiddenFailure(t, shell, script); got != "" {
				t.Errorf("%s: %s: %q is taken for a failure", shell, script, got)
			}
		}
	}
}

func TestAnInlineScriptIsFoundBehindOptions(t *testing.T) {
	for words, want := range map[string]int{"sh -c a": 2, "/bin/bash -euo pipefail -c a b": 4, "sh -ec a": 2, "sh run.sh -c a": 0, "python -c a": 0, "sh -c": 0} {
		if got := (Call{Words: strings.Fields(words)}).InlineScriptIndex(); got != want {
			t.Errorf("%s: got %d, want %d", words, got, want)
		}
	}
}

// In a script without conditions, every failure must show in the log or in the exit status.
func TestNoFailureEscapesARandomScript(t *testing.T) {
	forms := []string{"%s; %s", "%s\n%s", "{ %s; } && { %s; }", "{ %s; } | { cat; %s; }", "( %s ); %s", "for i in 1 2; do %s; done; %s",
		"if true; then %s; %s; fi", "{ %s; } >/dev/null & wait; %s", "case a in a) %s;; esac\n%s"}
	random := rand.New(rand.NewPCG(1, 2))
	var draw func(depth int) string
	draw = func(depth int) string {
		if depth > 0 {
			return fmt.Sprintf(forms[random.IntN(len(forms))], draw(random.IntN(depth)), draw(depth-1))
		}
		return []string{"bad", "echo a", "cat words", "cat words", "true"}[random.IntN(5)]
	}
	for i := range 60 {
		script := []string{"", "set -e; "}[i%2] + draw(3)
		_, code := runIn(t, "/bin/sh", script)
		if failed := firstHiddenFailure(t, "/bin/sh", script) != "" || code != 0; failed != strings.Contains(script, "bad") {
			t.Errorf("failed is %v for:\n%s", failed, script)
		}
	}
}
