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

	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/phrase"
)

const preCommitWords = " hook pre-commit"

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
	scope, value := git.Setting(ctx, in.top, "core.hooksPath")
	if (scope == "global" || scope == "system") && !strings.HasPrefix(hook.path, in.top+string(filepath.Separator)) {
		return fmt.Errorf("git's %s core.hooksPath is %s, which serves your other repositories too\nhint: run `git config core.hooksPath %s` here, then install again",
			scope, value, in.ownHooks(ctx))
	}
	return in.installScript(ctx, hook)
}

// ownHooks is the folder that git uses without core.hooksPath.
func (in *installer) ownHooks(ctx context.Context) string {
	config, _ := git.Path(ctx, in.top, "config") // which worktrees share, as they do hooks
	return phrase.Shell(path.Join(path.Dir(config), "hooks"))
}

func (in *installer) installScript(ctx context.Context, hook userFile) error {
	s, installed := parseScript(hook.text)
	switch {
	case installed:
	case isActive(hook) && in.callsUs(hook.text):
		return in.save(hook, hook.text)
	case isActive(hook) && isShell(hook.text) && !isLink(hook.path):
		in.say("note: the rest of %s still runs, before verify", in.shown(hook.path))
	case hook.exists || isLink(hook.path):
		run, possible := runAside(hook.text)
		if !possible && isActive(hook) {
			return fmt.Errorf("%s goes by its own name, so it cannot be moved aside\nhint: nothing was changed; have it run `%s`", in.shown(hook.path), in.command(true)+preCommitWords)
		}
		if err := in.moveAside(hook); err != nil {
			return err
		}
		s, hook = script{before: newShebang, after: run}, userFile{path: hook.path, perm: 0o755}
	default:
		s, hook.perm = script{before: newShebang}, 0o755
	}
	s.set(in.guard(), in.call(ctx, hook))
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

func (in *installer) moveAside(hook userFile) error {
	aside := hook.path + asideSuffix
	if _, err := os.Lstat(aside); err == nil {
		return fmt.Errorf("%s cannot take verify's lines, and %s is in the way\nhint: nothing was changed; remove the one that is out of date", hook.path, aside)
	}
	if err := os.Rename(hook.path, aside); err != nil {
		return err
	}
	switch shebang, _, _ := strings.Cut(hook.text, "\n"); {
	case !isActive(hook):
		in.say("note: the earlier hook, which git did not run, is now %s", in.shown(aside))
	case strings.HasPrefix(shebang, "#!") && strings.Contains(shebang, "\r"):
		in.say("note: the earlier hook is now %s; it may not start, and so stop every commit, until you save it with LF line ends", in.shown(aside))
	default:
		in.say("note: the earlier hook is now %s, and still runs before verify", in.shown(aside))
	}
	return nil
}

// guard starts the project's line. Every branch and worktree shares the hook,
// and some have no configuration.
func (in *installer) guard() string {
	return fmt.Sprintf("\t[ ! -f %s ] || ", phrase.Shell(path.Join(in.prefix, in.configName)))
}

// call is the project's line. Graphical clients have a bare PATH, so a hook
// that is not shared with others also says where verify is.
func (in *installer) call(ctx context.Context, hook userFile) string {
	command := in.command(true)
	if _, custom := git.Setting(ctx, in.top, "core.hooksPath"); custom == "" && in.onPath && !isLink(hook.path) {
		command = `PATH="$PATH":` + phrase.Shell(path.Dir(in.executable)) + " " + command
	}
	return in.guard() + command + preCommitWords + " || exit\n"
}

// callsUs reports whether a script or a manager's configuration runs this project's hook.
func (in *installer) callsUs(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "\n"), in.isCall)
}

func (in *installer) isCall(line string) bool {
	words := phrase.Shell(append([]string{programName}, in.arguments(true)...)...) + preCommitWords
	code, _, _ := strings.Cut(" "+line, " #")
	return strings.Contains(code, words) || strings.Contains(code, in.command(true)+preCommitWords)
}

func (in *installer) uninstallGit(ctx context.Context) error {
	hook, err := in.hookFile(ctx)
	if err != nil {
		return err
	}
	if _, installed := parseScript(hook.text); installed {
		return in.uninstallScript(hook)
	}
	// pre-commit keeps the hook that it finds, and goes on running it.
	if legacy, err := readUserFile(hook.path + ".legacy"); err == nil && strings.Contains(legacy.text, blockStart) {
		return in.uninstallScript(legacy)
	}
	if file, ok := in.huskyFile(hook); ok {
		return in.uninstallHusky(file)
	}
	_, config, _ := in.findManager(hook)
	for _, file := range []userFile{config, hook} {
		if in.callsUs(file.text) {
			in.say("nothing was changed: the entry in %s is not one that verify wrote, so remove it yourself", in.shown(file.path))
			return nil
		}
	}
	return in.saveRemoval(hook, hook.text, false)
}

func (in *installer) uninstallScript(hook userFile) error {
	s, _ := parseScript(hook.text)
	s.set(in.guard(), "")
	text := s.String()
	wrapper := strings.HasPrefix(text, newShebang+asideStart) && strings.Count(text, "\n") == 2
	if err := in.saveRemoval(hook, text, wrapper || text == newShebang); err != nil || !wrapper {
		return err
	}
	if err := os.Rename(hook.path+asideSuffix, hook.path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
