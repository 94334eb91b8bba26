package command

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/verify/verify/internal/shell"
)

// A script inside the command can lose a failure too: that of `sh -c`, and a
// package's. This program stands in for their shell, and exits with that failure's status.
const (
	inlineFlag          = "--watch-shell"
	scriptShellVariable = "npm_config_script_shell"
)

// Every program that can run a check must be able to stand in, so this cannot be left to main.
func init() {
	switch {
	case len(os.Args) > 2 && os.Args[1] == inlineFlag:
		os.Exit(standIn(os.Args[2:], true))
	case len(os.Args) > 2 && os.Args[1] == "-c" && os.Getenv("npm_lifecycle_event") != "":
		folder, _ := os.Getwd()
		isOwn := !slices.Contains(strings.Split(folder, "/"), "node_modules")
		os.Exit(standIn(append([]string{"/bin/sh"}, os.Args[1:]...), isOwn))
	}
}

// standIn runs a command of the form `sh -c SCRIPT`.
func standIn(args []string, watched bool) int {
	at := shell.Call{Words: args}.InlineScript()
	if at == 0 || !watched {
		return runInstead(args)
	}
	script, err := watchScript(args[at])
	if err != nil {
		fmt.Fprintln(os.Stderr, "verify:", err)
		return 1
	}
	if !script.watch.Needed() {
		return runInstead(args)
	}
	defer script.close()
	args[at] = script.text
	code := runAndWait(args)
	if lost, found := script.lostFailure(); found && code == 0 {
		fmt.Fprintln(os.Stderr, "verify: the script failed with", describe(lost, nil))
		return lost.Code
	}
	return code
}

// runInstead replaces this process where the system can, so that signals and statuses pass unchanged.
func runInstead(args []string) int {
	if program, err := exec.LookPath(args[0]); err == nil {
		_ = syscall.Exec(program, args, os.Environ()) // it returns only where it is not supported
	}
	return runAndWait(args)
}

func runAndWait(args []string) int {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		fmt.Fprintf(os.Stderr, "sh: %s: not found\n", args[0])
		return 127
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "verify:", err)
		return 126
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s) // it may have ended
		}
	}()
	_ = cmd.Wait() // the state says how it ended
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}

// inlinePrefix is what stands before `sh -c` to have its script watched.
func inlinePrefix() []string {
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	return []string{filepath.ToSlash(self), inlineFlag}
}

// watchInline watches the script of an argument list such as `sh -c SCRIPT`.
func watchInline(args []string) []string {
	inner := shell.Call{Words: args}.Innermost()
	if at := inner.InlineScript(); at == 0 || !shell.NewWatch(inner.Words[at], inlinePrefix()).Needed() {
		return args
	}
	return slices.Concat(args[:len(args)-len(inner.Words)], inlinePrefix(), inner.Words)
}

// watchPackageScripts gives the command's variables. They name this program as the shell
// for packages' scripts, since any command may reach npm, pnpm or Yarn, as make does.
func watchPackageScripts(s Settings, folder string) map[string]string {
	self, err := os.Executable()
	// On Windows those scripts are cmd.exe's.
	if err != nil || runtime.GOOS == "windows" || choosesShell(s, folder) {
		return s.Env
	}
	env := map[string]string{scriptShellVariable: self}
	maps.Copy(env, s.Env)
	return env
}

// choosesShell reports whether the user has chosen a shell for packages' scripts, which must then stay.
func choosesShell(s Settings, folder string) bool {
	names := slices.Concat(os.Environ(), slices.Collect(maps.Keys(s.Env)))
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(strings.ToLower(name), scriptShellVariable) }) {
		return true
	}
	home, _ := os.UserHomeDir()
	files := []string{filepath.Join(home, ".npmrc"), filepath.Join(home, ".yarnrc"), os.Getenv("NPM_CONFIG_USERCONFIG")}
	for last := ""; folder != last; last, folder = folder, filepath.Dir(folder) {
		files = append(files, filepath.Join(folder, ".npmrc"), filepath.Join(folder, ".yarnrc"), filepath.Join(folder, "pnpm-workspace.yaml"))
	}
	return slices.ContainsFunc(files, func(file string) bool {
		text, _ := os.ReadFile(file) // most do not exist
		return strings.Contains(string(text), "script-shell") || strings.Contains(string(text), "scriptShell")
	})
}
