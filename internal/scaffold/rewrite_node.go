package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/programs"
	"github.com/verify/verify/internal/scaffold/source"
)

// checkCommand returns a command that runs a script without fixing files or waiting.
func (n nodePackage) checkCommand(name string) (string, error) {
	rewritten, err := n.rewritePackageScript(name, "")
	if err != nil || rewritten == "" {
		return n.scriptCommand(name, ""), err
	}
	if added, only := strings.CutPrefix(rewritten, n.scripts[name]+" "); only && len(parseCalls(rewritten)) == 1 {
		return n.scriptCommand(name, added), nil
	}
	return n.makeStandalone(rewritten)
}

// rewritePackageScript rewrites a script of package.json, with its pre and post scripts.
func (n nodePackage) rewritePackageScript(name, args string) (string, error) {
	return n.Memoize("script "+name, args, func() (string, error) {
		commands := []string{strings.TrimSpace(n.scripts[name] + " " + args)}
		if n.scripts["pre"+name] != "" {
			commands = slices.Insert(commands, 0, n.scriptCommand("pre"+name, ""))
		}
		if n.scripts["post"+name] != "" {
			commands = append(commands, n.scriptCommand("post"+name, ""))
		}
		n.currentScript, n.changedDir = name, false
		return n.rewriteSequence(commands)
	})
}

// rewriteScriptRunner rewrites the call if word i is a program that runs other scripts, such as npm or make.
func (n nodePackage) rewriteScriptRunner(c call, i int) (rewritten string, runsOthers bool, err error) {
	args := c.words[i+1:]
	switch program := programs.Name(c.words[i]); program {
	case "npm", "pnpm", "yarn", "bun", "node":
		return n.rewriteManagerCall(c, i)
	case "run-s", "run-p", "npm-run-all", "npm-run-all2":
		rewritten, err = n.rewriteParallel(c, n.runAllCommands(args), "-r", "--race")
	case "concurrently", "conc":
		rewritten, err = n.rewriteParallel(c, n.concurrentCommands(args), "-k", "--kill-others")
	case "turbo", "lerna", "nx":
		err = cmp.Or(n.checkMembers(c), c.forbidRewrite(c.rewriteUnknown()))
	case "make", "gmake":
		rewritten, err = n.rewriteMake(c, args)
	case "start-server-and-test", "start-test", "server-test":
		last := c.words[len(c.words)-1]
		if n.scripts[last] != "" {
			last = n.scriptCommand(last, "")
		}
		if len(args) > 1 {
			err = c.forbidRewrite(n.rewriteScript(last))
		}
	case "sh", "bash", "cross-env-shell":
		if at := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }); at >= 0 && strings.Contains(args[at], " ") {
			err = c.forbidRewrite(n.rewriteScript(args[at]))
		} else if at >= 0 {
			err = n.checkShellFile(c, args[at])
		}
		return "", err != nil, err
	default:
		if i == c.program && strings.Contains(c.words[i], "/") && !strings.Contains(c.words[i], "node_modules") {
			err = n.checkShellFile(c, c.words[i])
		}
		return "", err != nil, err
	}
	return rewritten, true, err
}

var otherPackageFlag = lazyre.New(`^(?:-r|--recursive|-F|--filter|-w|-ws|(?:--)?workspaces?|--prefix|-C|--dir|--cwd)(?:=|$)`)

// rewriteManagerCall handles package managers and node --run. runsScript is false if the call runs no script.
func (n nodePackage) rewriteManagerCall(c call, i int) (rewritten string, runsScript bool, err error) {
	manager, run, name := programs.Name(c.words[i]), false, ""
	var args []string
	for i++; i < len(c.words); i++ {
		switch word := c.words[i]; {
		case name != "" && word == "--":
			args, i = append(args, c.raw[i+1:]...), len(c.words)
		case name != "" && (manager != "npm" || !strings.HasPrefix(word, "-")): // npm consumes the flags before --
			args = append(args, c.raw[i])
		case otherPackageFlag().MatchString(word) && manager != "node":
			n.changedDir = true
		case !run && (word == "run" || word == "run-script" || word == "--run"):
			run = true
		case !strings.HasPrefix(word, "-"):
			name = word
		}
	}
	if manager == "npm" && name == "t" && !run {
		name = "test"
	}
	switch {
	case n.changedDir && run:
		return "", true, cmp.Or(n.checkMembers(c), c.forbidRewrite(c.rewriteUnknown()))
	case n.changedDir && manager != "node":
		err = n.checkMembers(c)
		return "", err != nil, err
	case manager == "pnpm" && len(name) > 2 && name[0] == '/' && name[len(name)-1] == '/':
		rewritten, err = n.rewriteSequence(n.commandsMatching(name[1:len(name)-1], "", strings.Join(args, " ")))
		return rewritten, true, err
	case n.scripts[name] == "", !run && (manager == "node" || manager == "bun" && name == "test"):
		return "", false, nil
	}
	rewritten, err = n.rewritePackageScript(name, strings.Join(args, " "))
	if rewritten == n.scripts[name] { // only the extra arguments had to go
		rewritten = n.scriptCommand(name, "")
	}
	return rewritten, true, err
}

// checkMembers returns an error if the call names a script that fixes or waits in a nested package.
// The nested packages then get their own checks.
func (n nodePackage) checkMembers(c call) error {
	names := strings.FieldsFunc(strings.Join(c.words, " "), func(r rune) bool { return strings.ContainsRune(" =,#", r) })
	_, err := n.Memoize("members "+strings.Join(names, " "), "", func() (string, error) {
		for _, file := range n.WithNested().Glob("*/**/package.json") {
			member, _ := readPackage(n.Sub(source.Parent(file)))
			for _, name := range names {
				if member.scripts[name] == "" || source.IsSample(source.Parent(file)) {
					continue
				}
				if c.forbidRewrite(member.rewritePackageScript(name, "")) != nil {
					return "", fmt.Errorf("%w in %s", c.reject(errIndirect), source.Parent(file))
				}
			}
		}
		return "", nil
	})
	return err
}

// rewriteParallel rewrites parallel commands to run in sequence. With one of the race flags, the first
// command to exit stops the others, so all but one may wait.
func (n nodePackage) rewriteParallel(c call, commands []string, race ...string) (string, error) {
	if !slices.ContainsFunc(c.words, func(word string) bool { return slices.Contains(race, word) }) {
		return n.rewriteSequence(commands)
	}
	terminating := slices.DeleteFunc(slices.Clone(commands), func(command string) bool {
		_, err := n.rewriteScript(command)
		return errors.Is(err, programs.ErrWaits)
	})
	if len(terminating) == 0 {
		terminating = commands
	}
	return "", c.forbidRewrite(n.rewriteSequence(terminating))
}

// runAllScripts lists the scripts that a pattern of npm-run-all matches: a glob, with : in place of /.
func (n nodePackage) runAllScripts(pattern string) []string {
	return slices.DeleteFunc(n.scriptNames(), func(name string) bool {
		return !doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, ":", "/"), strings.ReplaceAll(name, ":", "/"))
	})
}

func (n nodePackage) runAllCommands(args []string) (commands []string) {
	for _, arg := range args {
		pattern, passed, _ := strings.Cut(arg, " ")
		for _, name := range n.runAllScripts(pattern) {
			commands = append(commands, n.scriptCommand(name, strings.TrimPrefix(passed, "-- ")))
		}
	}
	return commands
}

var (
	// concurrently reads npm:lint:*(!fix) as every script that starts with lint: and does not match fix.
	concurrentShorthand     = lazyre.New(`^(?:npm|pnpm|yarn|bun|node):([^\s(*]*)(\*?)([^\s(]*)(?:\(!([^)]+)\))?\s*(?:-- )?(.*)`)
	concurrentFlagWithValue = lazyre.New(`^(?:-[ncpsmlt]|--(?:names|name-separator|prefix(?:-colors|-length)?|success|max-processes|hide|timestamp-format|restart-\w+|kill-signal))$`)
)

func (n nodePackage) concurrentCommands(args []string) (commands []string) {
	for i, arg := range args {
		m := concurrentShorthand().FindStringSubmatch(arg)
		switch {
		case strings.HasPrefix(arg, "-"), i > 0 && concurrentFlagWithValue().MatchString(args[i-1]):
		case m == nil:
			commands = append(commands, arg)
		default:
			pattern := "^" + regexp.QuoteMeta(m[1]) + strings.Replace(m[2], "*", ".*", 1) + regexp.QuoteMeta(m[3]) + "$"
			commands = append(commands, n.commandsMatching(pattern, m[4], m[5])...)
		}
	}
	return commands
}

func (n nodePackage) commandsMatching(pattern, except, args string) (commands []string) {
	for _, name := range n.scriptNames() {
		matches, _ := regexp.MatchString(pattern, name)
		if omitted, _ := regexp.MatchString(cmp.Or(except, "^$"), name); matches && !omitted {
			commands = append(commands, n.scriptCommand(name, args))
		}
	}
	return commands
}
