package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/verify/verify/internal/lazyre"
)

// This file classifies common commands, to tell when a non-zero exit status is not a failure.

// is reports whether the call runs one of the commands, such as "rm" or "git stash pop".
func (c Call) is(commands ...string) bool {
	return slices.ContainsFunc(commands, func(command string) bool {
		words := strings.Fields(command)
		return c.Program() == words[0] && len(c.Words) >= len(words) && slices.Equal(c.Words[1:len(words)], words[1:])
	})
}

// hasOption finds a short option, alone or in a group such as -eu.
func (c Call) hasOption(sign, letter byte) bool {
	return slices.ContainsFunc(c.Words, func(word string) bool { return isOption(word, sign, letter) })
}

func isOption(word string, sign, letter byte) bool {
	return len(word) > 1 && word[0] == sign && word[1] != sign && strings.IndexByte(word, letter) > 0
}

// isHousekeeping matches setup and cleanup commands, which fail when their work is already done.
func (c Call) isHousekeeping() bool {
	return c.is("rm", "rmdir", "unlink", "mkdir", "ln", "dropdb", "createdb", "git stash pop", "git stash drop",
		"docker rm", "docker rmi", "docker network", "docker volume", "docker compose down", "docker-compose down") || c.isKill()
}

func (c Call) isKill() bool {
	return c.is("kill", "pkill", "killall", "fuser", "docker stop", "docker kill") && !slices.Contains(c.Words, "-0")
}

// isTrivial matches commands that only print, compute or control the shell.
func (c Call) isTrivial() bool {
	return c.is("echo", "printf", "yes", "true", ":", "sleep", "read", "expr", "let", "getopts", "shift", "set", "unset", "trap", "ulimit") ||
		c.isJump() || c.isProgramLookup()
}

func (c Call) isJump() bool {
	return c.is("exit", "return", "break", "continue")
}

func (c Call) isFailingExit() bool {
	return c.is("false") || c.is("exit", "return") && !c.is("exit 0", "return 0")
}

var (
	serverWord     = lazyre.New(`(?i)serve|daemon|\b(?:start|dev|preview|up|xvfb|nodemon|mongod|[gu]+[nv]icorn)\b`)
	checkerCommand = lazyre.New(`^(?:\S*/)?(?:(?:es|style|ox|py)lint|(?:vue-)?tsc|prettier|biome|jest|mocha|pytest|ruff|mypy|flake8|rubocop|rspec|shellcheck|golangci-lint|` +
		`(?:go|cargo|make|p?npm|yarn)(?: run)? (?:test|vet|clippy|check|lint(?::\S+)?|type-?check))(?: |$)`)
)

// looksLikeServer matches servers and watchers, which may fail because one is already running.
func (c Call) looksLikeServer() bool {
	return c.hasOption('-', 'w') || !c.isChecker() && slices.ContainsFunc(c.Words, serverWord().MatchString) ||
		slices.ContainsFunc(c.Words, func(word string) bool { return strings.Contains(word, "watch") })
}

// isChecker matches linters and test runners, which exit by themselves.
func (c Call) isChecker() bool {
	return checkerCommand().MatchString(strings.Join(c.Words, " "))
}

func (c Call) isProgramLookup() bool {
	return c.is("command -v", "command -V", "which", "type", "hash")
}

// isSearch matches commands that exit 1 when they find nothing.
func (c Call) isSearch() bool {
	return c.is("grep", "egrep", "fgrep", "zgrep", "git grep", "rg", "ag", "ack", "pgrep", "pidof", "lsof")
}

// isPredicate matches commands whose exit status means yes or no.
func (c Call) isPredicate() bool {
	return c.is("test", "[", "cmp -s", "git diff --quiet", "git rev-parse") || c.isSearch() || c.isProgramLookup()
}

// readsFiles matches commands that fail on a missing file, which scripts allow with 2>/dev/null.
func (c Call) readsFiles() bool {
	return c.is("ls", "find", "cat", "cp", "mv", "chmod", ".", "source") || c.isSearch()
}

// streamsForever matches commands such as tail -f.
func (c Call) streamsForever() bool {
	showsLog := c.is("tail", "journalctl") || slices.Contains(c.Words, "logs")
	return c.is("ping") || showsLog && (c.hasOption('-', 'f') || c.hasOption('-', 'F') || slices.Contains(c.Words, "--follow"))
}

// testsForEmpty matches tests such as [ -z "$(cmd)" ], which also pass when cmd crashes.
func (c Call) testsForEmpty() bool {
	return c.is("test", "[") && slices.ContainsFunc(c.Words, func(word string) bool { return word == "-z" || word == "0" || word == "" })
}

// InlineScriptIndex returns the index in Words of the script of `sh -c`, or 0.
func (c Call) InlineScriptIndex() int {
	if !c.is("sh", "bash", "dash", "ash", "ksh") {
		return 0
	}
	inline := false
	for i := 1; i < len(c.Words); i++ {
		switch word := c.Words[i]; {
		case isOption(word, '-', 'o') || isOption(word, '+', 'o') || word == "-O":
			inline = inline || isOption(word, '-', 'c')
			i++ // the option's name
		case strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+"):
			inline = inline || isOption(word, '-', 'c')
		case inline:
			return i
		default:
			return 0
		}
	}
	return 0
}

// discardsStderr reports whether a statement sends stderr to /dev/null.
func discardsStderr(s *syntax.Stmt) bool {
	outputDropped := false
	for _, r := range s.Redirs {
		dropped := r.Word.Lit() == "/dev/null"
		if r.Op == syntax.RdrAll && dropped || r.N != nil && r.N.Value == "2" && (dropped || outputDropped && r.Op == syntax.DplOut) {
			return true
		}
		outputDropped = outputDropped || dropped
	}
	return false
}
