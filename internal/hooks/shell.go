package hooks

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/internal/background"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/store"
)

// stopWait is longer than a command has to end, and then to be killed.
const stopWait = 5 * time.Second

// Shell ends the background run before a command that may need what that holds, such as a port
// or a database. Until this agent's next hook, the edits of another agent start none either.
func (c Call) Shell(ctx context.Context, root string) {
	if MayConflict(c.Payload.Command) {
		_ = store.At(root).Hold(c.agentKey()) // where nothing can be written, nothing runs in the background
		ctx, cancel := context.WithTimeout(ctx, stopWait)
		defer cancel()
		background.Stop(ctx, root)
	}
}

// harmlessPrograms open no port, database or build lock, and start no other program.
const harmlessPrograms = ` : [ ack ag apply_patch applypatch base64 basename bat break cat cd chmod cksum cmp column comm continue cp cut date df diff
 dirname du echo egrep exit expand export expr false fgrep file fmt fold grep head hexdump hostname id jq less ln ls md5sum mkdir mktemp more mv
 nl nproc od paste patch pgrep popd printenv printf ps pushd pwd read readlink realpath return rev rg rm rmdir sed seq set sha1sum sha256sum shasum shift sleep sort
 stat strings tac tail tee test touch tr tree true type uname uniq unset wait wc whereis which whoami xxd yq
 Get-ChildItem Get-Content Get-Item Get-Location Measure-Object Select-Object Select-String Set-Location Sort-Object Test-Path Write-Output `

// maxNesting limits how many programs such as `sh -c` and xargs are followed into one another.
const maxNesting = 6

// MayConflict reports whether a shell command could need a port, a database or a lock that a
// background run holds. It is false only if every program in it is known to be harmless.
func MayConflict(command string) bool {
	return !isHarmlessScript(command, maxNesting)
}

func isHarmlessScript(script string, depth int) bool {
	calls := shell.Calls(script)
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(call shell.Call) bool { return !isHarmless(call, depth) })
}

func isHarmless(call shell.Call, depth int) bool {
	if len(call.Words) == 0 {
		return true
	}
	if depth == 0 {
		return false
	}
	program, args := call.Program(), call.Words[1:]
	if program == "verify" || program == "verify.exe" {
		return true
	}
	if dir := strings.TrimSuffix(call.Words[0], program); !slices.Contains([]string{"", "/bin/", "/usr/bin/"}, dir) {
		return false // scripts/test is not the shell's test
	}
	if i := call.InlineScriptIndex(); i > 0 {
		return isHarmlessScript(call.Words[i], depth-1)
	}
	switch program {
	case "env", "time", "timeout", "nice", "xargs": // not npx and the like, which may install or build first
		inner, launches := call.Unwrap()
		return len(args) == 0 || launches && isHarmless(inner, depth-1)
	case "command":
		return slices.Contains(args, "-v") || isHarmless(shell.Call{Words: args}, depth-1)
	case "awk", "gawk":
		return !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "system(") })
	case "find", "fd":
		return !startsOthers(args, depth)
	case "git":
		// These run the repository's hooks or a given command, which are often its tests.
		return !slices.Contains([]string{"commit", "push", "merge", "pull", "rebase", "am", "bisect", "submodule", "hook"}, gitSubcommand(args))
	}
	return slices.Contains(strings.Fields(harmlessPrograms), program)
}

// startsOthers reports whether the arguments of find or fd run a program that is not known to be harmless.
func startsOthers(args []string, depth int) bool {
	for i, arg := range args {
		if !slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir", "-x", "-X", "--exec", "--exec-batch"}, arg) {
			continue
		}
		words := args[i+1:]
		if end := slices.IndexFunc(words, func(word string) bool { return word == ";" || word == `\;` || word == "+" }); end >= 0 {
			words = words[:end]
		}
		if !isHarmless(shell.Call{Words: words}, depth-1) {
			return true
		}
	}
	return false
}

func gitSubcommand(args []string) string {
	for i := 0; i < len(args); i++ {
		if slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree"}, args[i]) {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			return args[i]
		}
	}
	return ""
}
