//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
)

const innerLoopChecks = `[[tests]]
name = "unit"
run = "sh ../runner.sh all"
focus = "sh ../runner.sh {tests}"
test_files = ["*.test"]

[hooks]
wait = "30s"
edit_wait = "30s"`

// A test fails if its source is bad, and quotes all the sources, so a failure shows which files it is of.
// gamma's also fails for a bad delta, which no quick run can know. Each whole run is logged as it ends.
const innerLoopRunner = `saw=$(cat *.src | tr -d '\n') n=0 status=0 asked=$1
[ $1 = all ] && set -- *.test
echo "TAP version 13"
for file; do
	name=$(basename $file .test) n=$((n + 1))
	case $name:$saw in
	alpha:*alpha-bad* | beta:*beta-bad* | gamma:*gamma-bad* | gamma:*delta-bad*)
		printf 'not ok %d - %s\n  ---\n  message: saw %s\n  at: %s:1\n  ...\n' $n $name $saw $file; status=1 ;;
	*) echo "ok $n - $name" ;;
	esac
	sleep 0.01
done
echo "1..$n"
[ $asked = all ] && echo $saw >>../whole
exit $status`

// innerLoop is a project, and a model of what is true of it.
type innerLoop struct {
	testenv.Project
	sources map[string]string
	edits   int
	// seen counts the cases that the properties are about.
	seen map[string]int
}

var sourceNames = []string{"alpha", "beta", "delta", "gamma"}

func TestAPartialPassIsNoPassAndNewsIsOfThePresentFiles(t *testing.T) {
	testenv.FixSeed(t)
	t.Cleanup(limitRapid(t, "5"))
	seen := map[string]int{}
	rapid.Check(t, func(rt *rapid.T) {
		l := &innerLoop{sources: map[string]string{}, seen: seen, Project: testenv.NewProject(t, map[string]string{
			"runner.sh": innerLoopRunner, "app/checks.toml": innerLoopChecks, "app/alpha.test": "alpha", "app/beta.test": "beta", "app/gamma.test": "gamma",
		})}
		for _, name := range sourceNames {
			l.set(name, name+"-good,")
		}
		l.Git("init", "-q", "app")
		defer l.endBackground()
		l.run("tests")
		l.run("hook", "start")
		editAndHook := func(rt *rapid.T) { l.edit(rt); l.hookEdit(rt) }
		rt.Repeat(map[string]func(*rapid.T){
			"edit": l.edit, "hook edit": l.hookEdit, "edit with a tool": editAndHook, "edit with another": editAndHook,
			"part": l.runPart, "whole": l.runWhole, "other hook": l.otherHook, "kill": l.kill, "": l.checkStatus,
		})
	})
	for _, what := range []string{"partial pass", "green status", "failure", "fixed"} {
		if seen[what] == 0 {
			t.Errorf("there was no %s: %v", what, seen)
		}
	}
}

func (l *innerLoop) set(name, text string) {
	l.sources[name] = text
	l.Write("new", text)
	l.Must(os.Rename(l.Path("new"), l.Path("app/"+name+".src")))
}

// edit mends a bad source more often than it breaks a good one, sometimes back to its first text.
func (l *innerLoop) edit(rt *rapid.T) {
	l.edits++
	bad := slices.DeleteFunc(slices.Clone(sourceNames), func(name string) bool { return !strings.Contains(l.sources[name], "bad") })
	if len(bad) > 0 && rapid.IntRange(0, 3).Draw(rt, "mend") < 3 {
		l.set(bad[0], bad[0]+"-good"+rapid.SampledFrom([]string{strconv.Itoa(l.edits), ""}).Draw(rt, "version")+",")
		return
	}
	name := rapid.SampledFrom(sourceNames).Draw(rt, "source")
	l.set(name, fmt.Sprintf("%s-%s%d,", name, rapid.SampledFrom([]string{"bad", "good"}).Draw(rt, "quality"), l.edits))
}

func (l *innerLoop) present() (text string) {
	for _, name := range sourceNames {
		text += l.sources[name]
	}
	return text
}

func (l *innerLoop) fails(test string) bool {
	return strings.Contains(l.present(), test+"-bad") || test == "gamma" && strings.Contains(l.present(), "delta-bad")
}

func (l *innerLoop) ranWhole() bool {
	return slices.Contains(strings.Fields(l.Read("whole")), l.present())
}

func (l *innerLoop) command(args ...string) *exec.Cmd {
	cmd := exec.Command("verify", args...)
	cmd.Dir, cmd.Stdin = l.Path("app"), strings.NewReader(`{"session_id": "a"}`)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func (l *innerLoop) run(args ...string) (output string, passed bool) {
	out, err := l.command(args...).Output()
	return string(out), err == nil
}

var (
	quotedSources = regexp.MustCompile(`saw (\S+,)`)
	fixedLine     = regexp.MustCompile(`(?m)^OK   (\w+) -- fixed( \(partial\))?$`)
)

func (l *innerLoop) checkQuotes(rt *rapid.T, output string) {
	for _, m := range quotedSources.FindAllStringSubmatch(output, -1) {
		if m[1] != l.present() {
			rt.Fatalf("the files are %s, but:\n%s", l.present(), output)
		}
	}
}

func (l *innerLoop) hookEdit(rt *rapid.T) {
	output, _ := l.run("hook", "edit", "--wait", rapid.SampledFrom([]string{"30s", "30s", "0s"}).Draw(rt, "wait"))
	l.checkQuotes(rt, output)
	l.seen["failure"] += strings.Count(output, "FAIL")
	for _, m := range fixedLine.FindAllStringSubmatch(output, -1) {
		if l.seen["fixed"]++; l.fails(m[1]) || m[2] == "" && !l.ranWhole() {
			rt.Fatalf("the files are %s, but:\n%s", l.present(), output)
		}
	}
	if strings.Contains(output, "ERR") {
		rt.Fatal(output)
	}
}

func (l *innerLoop) runPart(rt *rapid.T) {
	args := rapid.SampledFrom([][]string{{"--quick"}, {"tests", "alpha.test"}, {"tests", "unit", "--", "beta.test"}}).Draw(rt, "part")
	output, passed := l.run(args...)
	l.checkQuotes(rt, output)
	if passed && strings.Contains(output, "PARTIAL") {
		l.seen["partial pass"]++
	} else if passed {
		l.mustBeGreen(rt, output)
	}
}

func (l *innerLoop) runWhole(rt *rapid.T) {
	if output, passed := l.run("tests"); passed {
		l.mustBeGreen(rt, output)
	} else if l.checkQuotes(rt, output); !strings.Contains(l.present(), "bad") || strings.Contains(output, "PARTIAL") {
		rt.Fatalf("the files are %s, but:\n%s", l.present(), output)
	}
}

func (l *innerLoop) otherHook(rt *rapid.T) {
	event := rapid.SampledFrom([]string{"prompt", "stop", "shell"}).Draw(rt, "event")
	output, _ := l.run("hook", event)
	if l.checkQuotes(rt, output); event == "prompt" && strings.Contains(output, " 0 failed") {
		l.mustBeGreen(rt, output)
	}
}

// kill ends a foreground run or the worker at some point of its work.
func (l *innerLoop) kill(rt *rapid.T) {
	cmd := l.command(rapid.SampledFrom([]string{"--quick", "tests", "status"}).Draw(rt, "run"))
	l.Must(cmd.Start())
	time.Sleep(time.Duration(rapid.IntRange(0, 80).Draw(rt, "ms")) * time.Millisecond)
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	for _, id := range l.workers() {
		_ = syscall.Kill(id, syscall.SIGKILL)
	}
}

// workers returns the ids of the processes that this project's hooks have started.
func (l *innerLoop) workers() (ids []int) {
	list, _ := exec.Command("ps", "-axww", "-o", "pid=,args=").Output()
	for line := range strings.Lines(string(list)) {
		if strings.Contains(line, " hook work ") && strings.Contains(line, l.Path("app/checks.toml")) {
			id, _ := strconv.Atoi(strings.Fields(line)[0])
			ids = append(ids, id)
		}
	}
	return ids
}

func (l *innerLoop) endBackground() {
	l.run("hook", "shell")
	testenv.WaitFor(func() bool { return len(l.workers()) == 0 })
}

func (l *innerLoop) checkStatus(rt *rapid.T) {
	if output, passed := l.run("status"); passed {
		l.seen["green status"]++
		l.mustBeGreen(rt, output)
	}
	if dotfile := l.Read("app/.test-summary"); strings.Contains(dotfile, "PARTIAL") && !strings.Contains(dotfile, "FAIL") {
		rt.Fatalf("the dotfile holds a partial pass:\n%s", dotfile)
	}
}

func (l *innerLoop) mustBeGreen(rt *rapid.T, output string) {
	if strings.Contains(l.present(), "bad") || !l.ranWhole() {
		rt.Fatalf("the files are %s, on which no whole run has passed, but:\n%s", l.present(), output)
	}
}
