package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/verify/verify/internal/lazyre"
)

// This file knows what people mean by common commands, where a status other than 0 is no failure.

// is reports whether the call runs one of the commands, each a program with any subcommand.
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

// isChore holds for a command that checks nothing, and fails when its work is already done.
func (c Call) isChore() bool {
	return c.is("rm", "rmdir", "unlink", "mkdir", "ln", "dropdb", "createdb", "git stash pop", "git stash drop",
		"docker rm", "docker rmi", "docker network", "docker volume", "docker compose down", "docker-compose down") || c.kills()
}

func (c Call) kills() bool {
	return c.is("kill", "pkill", "killall", "fuser", "docker stop", "docker kill") && !slices.Contains(c.Words, "-0")
}

// isPlumbing holds for a command that only prints, computes or steers the shell.
func (c Call) isPlumbing() bool {
	return c.is("echo", "printf", "yes", "true", ":", "sleep", "read", "expr", "let", "getopts", "shift", "set", "unset", "trap", "ulimit") ||
		c.jumps() || c.looksUp()
}

func (c Call) jumps() bool {
	return c.is("exit", "return", "break", "continue")
}

func (c Call) fails() bool {
	return c.is("false") || c.is("exit", "return") && !c.is("exit 0", "return 0")
}

var (
	serverWord = lazyre.New(`(?i)serve|daemon|\b(?:start|dev|preview|up|xvfb|nodemon|mongod|[gu]+[nv]icorn)\b`)
	checker    = lazyre.New(`^(?:\S*/)?(?:(?:es|style|ox|py)lint|(?:vue-)?tsc|prettier|biome|jest|mocha|pytest|ruff|mypy|flake8|rubocop|rspec|shellcheck|golangci-lint|` +
		`(?:go|cargo|make|p?npm|yarn)(?: run)? (?:test|vet|clippy|check|lint(?::\S+)?|type-?check))(?: |$)`)
)

// serves holds for what looks like a server, which may fail because one is running already.
func (c Call) serves() bool {
	return c.hasOption('-', 'w') || !c.isChecker() && slices.ContainsFunc(c.Words, serverWord().MatchString) ||
		slices.ContainsFunc(c.Words, func(word string) bool { return strings.Contains(word, "watch") })
}

// isChecker holds for a linter or a test runner, which ends by itself.
func (c Call) isChecker() bool {
	return checker().MatchString(strings.Join(c.Words, " "))
}

func (c Call) looksUp() bool {
	return c.is("command -v", "command -V", "which", "type", "hash")
}

// searches holds for a command that exits 1 when it finds nothing.
func (c Call) searches() bool {
	return c.is("grep", "egrep", "fgrep", "zgrep", "git grep", "rg", "ag", "ack", "pgrep", "pidof", "lsof")
}

// asks holds for a command whose status is a yes or a no.
func (c Call) asks() bool {
	return c.is("test", "[", "cmp -s", "git diff --quiet", "git rev-parse") || c.searches() || c.looksUp()
}

// readsFiles holds for a command that fails on a missing file, which people allow with 2>/dev/null.
func (c Call) readsFiles() bool {
	return c.is("ls", "find", "cat", "cp", "mv", "chmod", ".", "source") || c.searches()
}

// follows holds for a command that prints slowly and never ends.
func (c Call) follows() bool {
	showsLog := c.is("tail", "journalctl") || slices.Contains(c.Words, "logs")
	return c.is("ping") || showsLog && (c.hasOption('-', 'f') || c.hasOption('-', 'F') || slices.Contains(c.Words, "--follow"))
}

// wantsNothing holds for a test that passes on empty output, which a crash gives too.
func (c Call) wantsNothing() bool {
	return c.is("test", "[") && slices.ContainsFunc(c.Words, func(word string) bool { return word == "-z" || word == "0" || word == "" })
}

// InlineScript is the position among the words of the script of `sh -c`, or 0.
func (c Call) InlineScript() int {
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

// silencesErrors reports whether a statement sends its standard error to /dev/null.
func silencesErrors(s *syntax.Stmt) bool {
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
