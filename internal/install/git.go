package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

const (
	preCommit       = "pre-commit"
	preCommitSuffix = " hook " + preCommit
	// guardEnd precedes the invocation in a project's line of the block, and callEnd follows it.
	guardEnd = " ] || "
	callEnd  = preCommitSuffix + " || exit\n"
)

// hookFile reads the pre-commit hook where git looks for it.
func (in *installer) hookFile(ctx context.Context) (userFile, error) {
	if in.top == "" {
		return userFile{}, fmt.Errorf("%s is not in a git repository\nhint: run `git init` first", in.root)
	}
	dir, err := git.Path(ctx, in.top, "hooks")
	if err != nil {
		return userFile{}, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return userFile{}, fmt.Errorf("git looks for hooks in %s, which is no folder\nhint: see `git config --show-origin core.hooksPath`", dir)
	}
	return readUserFile(filepath.Join(dir, "pre-commit"))
}

func (in *installer) installGit(ctx context.Context) error {
	hook, err := in.hookFile(ctx)
	if err != nil {
		return err
	}
	_, installed := parseScript(hook.text)
	if file, ok := in.huskyFile(hook); ok && !installed {
		return in.installHusky(file, hook)
	}
	if manager, file, ok := in.findManager(hook); ok && !installed {
		in.printEntry(manager, file)
		return nil
	}
	scope, value := git.ConfigValue(ctx, in.top, "core.hooksPath")
	if (scope == "global" || scope == "system") && !strings.HasPrefix(hook.path, in.top+string(filepath.Separator)) {
		return fmt.Errorf("git's %s core.hooksPath is %s, which serves your other repositories too\nhint: run `git config core.hooksPath %s` here, then install again",
			scope, value, in.defaultHooksDir(ctx))
	}
	return in.installScript(ctx, hook)
}

// defaultHooksDir is the quoted directory that git uses without core.hooksPath.
func (in *installer) defaultHooksDir(ctx context.Context) string {
	settings, _ := git.Path(ctx, in.top, "config") // worktrees share config and hooks
	return shell.Quote(path.Join(path.Dir(settings), "hooks"))
}

func (in *installer) installScript(ctx context.Context, hook userFile) error {
	s, installed := parseScript(hook.text)
	switch {
	case installed:
	case isActive(hook) && in.callsVerify(hook.text):
		return in.save(hook, hook.text)
	case isActive(hook) && isShell(hook.text) && !hook.linked:
		in.say("note: the rest of %s still runs, before verify", in.displayPath(hook.path))
	case hook.exists || hook.linked:
		run, canMove := callMovedHook(hook.text)
		if !canMove && isActive(hook) {
			return fmt.Errorf("%s goes by its own name, so it cannot be moved aside\nhint: nothing was changed; have it run `%s`", in.displayPath(hook.path), in.preCommitCommand())
		}
		if err := in.moveHook(hook); err != nil {
			return err
		}
		s, _ = parseScript(newShebang + run)
		hook = userFile{path: hook.path, perm: 0o755}
	default:
		s, _ = parseScript(newShebang)
		hook.perm = 0o755
	}
	switch i := in.findCall(s); {
	case i < 0:
		s.add(in.callLine(ctx, hook))
	case in.isUnedited(s.lines[i]):
		s.lines[i] = in.callLine(ctx, hook)
	default:
		in.reportKept(hook, "`"+strings.TrimSpace(s.lines[i])+"`")
	}
	if hook.exists && !isActive(hook) {
		hook.perm |= 0o111
		if err := os.Chmod(hook.path, hook.perm); err != nil {
			return err
		}
	}
	return in.save(hook, s.String())
}

// isActive reports whether git runs the hook.
func isActive(hook userFile) bool {
	return hook.exists && (hook.perm&0o100 != 0 || runtime.GOOS == "windows")
}

func (in *installer) moveHook(hook userFile) error {
	moved := hook.path + movedSuffix
	if _, err := os.Lstat(moved); err == nil {
		return fmt.Errorf("%s cannot take verify's lines, and %s is in the way\nhint: nothing was changed; remove the one that is out of date", hook.path, moved)
	}
	if err := os.Rename(hook.path, moved); err != nil {
		return err
	}
	switch shebang, _, _ := strings.Cut(hook.text, "\n"); {
	case !isActive(hook):
		in.say("note: the earlier hook, which git did not run, is now %s", in.displayPath(moved))
	case strings.HasPrefix(shebang, "#!") && strings.Contains(shebang, "\r"):
		in.say("note: the earlier hook is now %s; it may not start, and so stop every commit, until you save it with LF line ends", in.displayPath(moved))
	default:
		in.say("note: the earlier hook is now %s, and still runs before verify", in.displayPath(moved))
	}
	return nil
}

// guard starts the project's line. All branches and worktrees share the hook, and
// some may have no checks.toml.
func (in *installer) guard() string {
	return "\t[ ! -f " + shell.Quote(path.Join(in.prefix, in.configName)) + guardEnd
}

// callLine returns the project's line. GUI clients have a minimal PATH, so it adds
// verify's directory, unless the hook may be shared with other people.
func (in *installer) callLine(ctx context.Context, hook userFile) string {
	command := in.invocation(true).String()
	if _, custom := git.ConfigValue(ctx, in.top, "core.hooksPath"); custom == "" && in.onPath && !hook.linked {
		command = `PATH="$PATH":` + shell.Quote(pathEntry(path.Dir(in.executable))) + " " + command
	}
	return in.guard() + command + callEnd
}

// pathEntry writes C:/bin as /c/bin, as the sh of Git for Windows does, because PATH is split at colons.
func pathEntry(dir string) string {
	if !drivePath().MatchString(dir + "/") {
		return dir
	}
	return "/" + strings.ToLower(dir[:1]) + dir[len("C:"):]
}

// findCall returns the index of the project's line in the block, even if it is commented out, or -1.
func (in *installer) findCall(s script) int {
	return slices.IndexFunc(s.lines, func(line string) bool {
		return strings.Contains(stripQuotes(line), stripQuotes(strings.TrimSpace(in.guard()))) || in.isCall(line)
	})
}

var pathAssignment = lazyre.New(`^PATH="\$PATH":(?:(?:[A-Z]:)?/[^\s:]*|` + quotedWord + `) verify`)

// isUnedited reports whether the project's line is still as install wrote it.
func (in *installer) isUnedited(line string) bool {
	guard, line, _ := strings.Cut(line, guardEnd)
	line, ends := strings.CutSuffix(line, callEnd)
	old := parseInvocation(pathAssignment().ReplaceAllString(line, programName))
	return stripQuotes(guard+guardEnd) == stripQuotes(in.guard()) && ends && in.invocation(true).canReplace(old)
}

func (in *installer) preCommitCommand() string {
	return in.invocation(true).String() + preCommitSuffix
}

// callsVerify reports whether a script or a manager's configuration runs this project's hook.
func (in *installer) callsVerify(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "\n"), in.isCall)
}

func (in *installer) isCall(line string) bool {
	code, _, _ := strings.Cut(" "+strings.TrimSpace(line), " #")
	command := strings.TrimPrefix(stripQuotes(in.preCommitCommand()), stripQuotes(path.Dir(in.executable))+"/")
	if strings.HasSuffix(strings.TrimRight(stripQuotes(code), "]} "), command) && !strings.Contains(code, " cd ") {
		return true // looseWords would split a directory name with a space
	}
	words, dir, file := looseWords(code), "", config.FileName
	for i := 1; i < len(words); i++ {
		switch words[i-1] {
		case "cd", "-C":
			dir = path.Join(dir, words[i])
		case "--config":
			file = words[i]
		}
	}
	return runsHook(code, preCommit) && path.Join(dir, file) == path.Join(in.prefix, in.configName)
}

func (in *installer) uninstallGit(ctx context.Context) error {
	hook, err := in.hookFile(ctx)
	if err != nil {
		return err
	}
	if _, installed := parseScript(hook.text); installed {
		return in.uninstallScript(hook)
	}
	// pre-commit 4.7.0 renames an existing hook to .legacy, and still runs it.
	if legacy, err := readUserFile(hook.path + ".legacy"); err == nil && strings.Contains(legacy.text, blockStart) {
		return in.uninstallScript(legacy)
	}
	if file, ok := in.huskyFile(hook); ok {
		return in.uninstallHusky(file)
	}
	_, settings, _ := in.findManager(hook)
	for _, file := range []userFile{settings, hook} {
		if in.callsVerify(file.text) {
			in.say("nothing was changed: the entry in %s is not one that verify wrote, so remove it yourself", in.displayPath(file.path))
			return nil
		}
	}
	return in.saveRemoval(hook, hook.text, false)
}

func (in *installer) uninstallScript(hook userFile) error {
	s, _ := parseScript(hook.text)
	if i := in.findCall(s); i >= 0 && !runsOtherCommands(strings.TrimLeft(s.lines[i], "#"+space), preCommit) {
		s.lines = slices.Delete(s.lines, i, i+1)
	} else if i >= 0 {
		in.say("note: kept a line of %s that does more than run verify", in.displayPath(hook.path))
		return nil
	}
	text := s.String()
	wrapper := strings.HasPrefix(text, newShebang+movedCallStart) && strings.Count(text, "\n") == 2
	if err := in.saveRemoval(hook, text, wrapper || text == newShebang); err != nil || !wrapper {
		return err
	}
	if err := os.Rename(hook.path+movedSuffix, hook.path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
