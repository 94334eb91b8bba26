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
)

// checking is the command that runs a script so that it neither fixes nor waits.
func (n nodePackage) checking(name string) (string, error) {
	rewritten, err := n.checkOnlyScript(name, "")
	if err != nil || rewritten == "" {
		return n.script(name, ""), err
	}
	if added, only := strings.CutPrefix(rewritten, n.scripts[name]+" "); only && len(callsOf(rewritten)) == 1 {
		return n.script(name, added), nil
	}
	return n.standalone(rewritten)
}

// checkOnlyScript rewrites a script of package.json, with its pre and post scripts.
func (n nodePackage) checkOnlyScript(name, args string) (string, error) {
	return n.once("script "+name, args, func() (string, error) {
		commands := []string{strings.TrimSpace(n.scripts[name] + " " + args)}
		if n.scripts["pre"+name] != "" {
			commands = slices.Insert(commands, 0, n.script("pre"+name, ""))
		}
		if n.scripts["post"+name] != "" {
			commands = append(commands, n.script("post"+name, ""))
		}
		n.reading, n.elsewhere = name, false
		return n.inSequence(commands)
	})
}

// checkOnlyOthers rewrites the call from the word at i, if that names a program that runs other scripts.
func (n nodePackage) checkOnlyOthers(c call, i int) (rewritten string, runsOthers bool, err error) {
	args := c.words[i+1:]
	switch program := programName(c.words[i]); program {
	case "npm", "pnpm", "yarn", "bun", "node":
		return n.checkOnlyRun(c, i)
	case "run-s", "run-p", "npm-run-all", "npm-run-all2":
		rewritten, err = n.together(c, n.runAllCommands(args), "-r", "--race")
	case "concurrently", "conc":
		rewritten, err = n.together(c, n.concurrentCommands(args), "-k", "--kill-others")
	case "turbo", "lerna", "nx":
		err = cmp.Or(n.checkMembers(c), c.unchanged(c.checkOnlyUnknown()))
	case "make", "gmake":
		rewritten, err = n.checkOnlyMake(c, args)
	case "start-server-and-test", "start-test", "server-test":
		last := c.words[len(c.words)-1]
		if n.scripts[last] != "" {
			last = n.script(last, "")
		}
		if len(args) > 1 {
			err = c.unchanged(n.checkOnly(last))
		}
	case "sh", "bash", "cross-env-shell":
		if at := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }); at >= 0 && strings.Contains(args[at], " ") {
			err = c.unchanged(n.checkOnly(args[at]))
		} else if at >= 0 {
			err = n.checkOnlyFile(c, args[at])
		}
		return "", err != nil, err
	default:
		if i == c.program && strings.Contains(c.words[i], "/") && !strings.Contains(c.words[i], "node_modules") {
			err = n.checkOnlyFile(c, c.words[i])
		}
		return "", err != nil, err
	}
	return rewritten, true, err
}

var otherPackages = lazyre.New(`^(?:-r|--recursive|-F|--filter|-w|-ws|(?:--)?workspaces?|--prefix|-C|--dir|--cwd)(?:=|$)`)

// checkOnlyRun is for a package manager, or node --run. Such a call may also run a tool, or no script at all.
func (n nodePackage) checkOnlyRun(c call, i int) (rewritten string, runsScript bool, err error) {
	manager, run, name := programName(c.words[i]), false, ""
	var args []string
	for i++; i < len(c.words); i++ {
		switch word := c.words[i]; {
		case name != "" && word == "--":
			args, i = append(args, c.written[i+1:]...), len(c.words)
		case name != "" && (manager != "npm" || !strings.HasPrefix(word, "-")): // npm keeps the flags before a -- for itself
			args = append(args, c.written[i])
		case otherPackages().MatchString(word) && manager != "node":
			n.elsewhere = true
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
	case n.elsewhere && run:
		return "", true, cmp.Or(n.checkMembers(c), c.unchanged(c.checkOnlyUnknown()))
	case n.elsewhere && manager != "node":
		err = n.checkMembers(c)
		return "", err != nil, err
	case manager == "pnpm" && len(name) > 2 && name[0] == '/' && name[len(name)-1] == '/':
		rewritten, err = n.inSequence(n.commandsMatching(name[1:len(name)-1], "", strings.Join(args, " ")))
		return rewritten, true, err
	case n.scripts[name] == "", !run && (manager == "node" || manager == "bun" && name == "test"):
		return "", false, nil
	}
	rewritten, err = n.checkOnlyScript(name, strings.Join(args, " "))
	if rewritten == n.scripts[name] { // the arguments were all that was wrong
		rewritten = n.script(name, "")
	}
	return rewritten, true, err
}

// checkMembers is an error if the call names a script that is unfit in a package
// further in. Those packages then get checks of their own.
func (n nodePackage) checkMembers(c call) error {
	names := strings.FieldsFunc(strings.Join(c.words, " "), func(r rune) bool { return strings.ContainsRune(" =,#", r) })
	_, err := n.once("members "+strings.Join(names, " "), "", func() (string, error) {
		for _, file := range n.whole().glob("*/**/package.json") {
			member, _ := readPackage(n.inner(parent(file)))
			for _, name := range names {
				if member.scripts[name] == "" || isSample(parent(file)) {
					continue
				}
				if c.unchanged(member.checkOnlyScript(name, "")) != nil {
					return "", fmt.Errorf("%w in %s", c.unfit(errIndirect), parent(file))
				}
			}
		}
		return "", nil
	})
	return err
}

// together rewrites commands that run side by side, so that they run in turn.
// With one of the race flags the first to end stops the others, so all but one may wait.
func (n nodePackage) together(c call, commands []string, race ...string) (string, error) {
	if !slices.ContainsFunc(c.words, func(word string) bool { return slices.Contains(race, word) }) {
		return n.inSequence(commands)
	}
	ending := slices.DeleteFunc(slices.Clone(commands), func(command string) bool {
		_, err := n.checkOnly(command)
		return errors.Is(err, errWaits)
	})
	if len(ending) == 0 {
		ending = commands
	}
	return "", c.unchanged(n.inSequence(ending))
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
			commands = append(commands, n.script(name, strings.TrimPrefix(passed, "-- ")))
		}
	}
	return commands
}

var (
	// concurrently reads npm:lint:*(!fix) as every script that starts with lint: and does not match fix.
	concurrentShorthand = lazyre.New(`^(?:npm|pnpm|yarn|bun|node):([^\s(*]*)(\*?)([^\s(]*)(?:\(!([^)]+)\))?\s*(?:-- )?(.*)`)
	concurrentValued    = lazyre.New(`^(?:-[ncpsmlt]|--(?:names|name-separator|prefix(?:-colors|-length)?|success|max-processes|hide|timestamp-format|restart-\w+|kill-signal))$`)
)

func (n nodePackage) concurrentCommands(args []string) (commands []string) {
	for i, arg := range args {
		m := concurrentShorthand().FindStringSubmatch(arg)
		switch {
		case strings.HasPrefix(arg, "-"), i > 0 && concurrentValued().MatchString(args[i-1]):
		case m == nil:
			commands = append(commands, arg)
		default:
			pattern := "^" + regexp.QuoteMeta(m[1]) + strings.Replace(m[2], "*", ".*", 1) + regexp.QuoteMeta(m[3]) + "$"
			commands = append(commands, n.commandsMatching(pattern, m[4], m[5])...)
		}
	}
	return commands
}

// commandsMatching run the scripts whose names match one regular expression and not another.
func (n nodePackage) commandsMatching(pattern, except, args string) (commands []string) {
	for _, name := range n.scriptNames() {
		matches, _ := regexp.MatchString(pattern, name)
		if omitted, _ := regexp.MatchString(cmp.Or(except, "^$"), name); matches && !omitted {
			commands = append(commands, n.script(name, args))
		}
	}
	return commands
}
