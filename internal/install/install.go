// Package install adds and removes verify's hooks for git and the agents. It edits
// only its own entries, and leaves the rest of each file byte for byte.
package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
)

const (
	gitTarget   = "git"
	programName = "verify"
)

// Targets lists the names that Install and Uninstall accept.
func Targets() []string {
	return append([]string{gitTarget}, agents.Names()...)
}

// installer adds and removes the hooks of one project.
type installer struct {
	root, configName string
	// top is the repository's root, or empty outside git. prefix is root relative to top.
	top, prefix string
	// executable is the running program. onPath means that PATH has a verify.
	executable string
	onPath     bool
	// otherOnPath is the verify on PATH, if that is not the running program.
	otherOnPath string
	// say prints a line for the user.
	say func(format string, args ...any)
}

func newInstaller(ctx context.Context, configFile string, say func(format string, args ...any)) (*installer, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	root := filepath.Dir(configFile)
	top, _ := git.TopLevel(ctx, root)
	found, missing := exec.LookPath(programName)
	if sameFile(found, executable) {
		found = ""
	}
	return &installer{
		root: root, configName: filepath.Base(configFile),
		top: filepath.FromSlash(top), prefix: strings.TrimSuffix(git.Prefix(ctx, root), "/"),
		executable: filepath.ToSlash(executable), onPath: missing == nil, otherOnPath: found, say: say,
	}, nil
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// Install adds the hooks of each target to the project of configFile, and adds the dotfiles to .gitignore.
func Install(ctx context.Context, configFile string, targets []string, say func(format string, args ...any)) error {
	in, err := newInstaller(ctx, configFile, say)
	if err != nil {
		return err
	}
	return in.install(ctx, targets...)
}

func (in *installer) install(ctx context.Context, targets ...string) error {
	failures := forEachTarget(ctx, targets, in.installGit, in.installAgent)
	if len(failures) == len(targets) {
		return errors.Join(failures...)
	}
	changed, err := IgnoreDotfiles(in.root)
	if changed {
		in.say("added the summaries to .gitignore")
	}
	for _, conflict := range NameConflicts(in.root) {
		in.say("note: %v", conflict)
	}
	if !in.onPath {
		in.say("note: verify is not on your PATH, so the hooks name %s; put it there and install again before you share them", in.executable)
	} else if in.otherOnPath != "" {
		in.say("note: the hooks run the verify on your PATH, which is %s and not this program", in.otherOnPath)
	}
	return errors.Join(append(failures, err)...)
}

// Uninstall removes the hooks of each target.
func Uninstall(ctx context.Context, configFile string, targets []string, say func(format string, args ...any)) error {
	in, err := newInstaller(ctx, configFile, say)
	if err != nil {
		return err
	}
	return errors.Join(forEachTarget(ctx, targets, in.uninstallGit, in.uninstallAgent)...)
}

// forEachTarget continues after a target fails.
func forEachTarget(ctx context.Context, targets []string, forGit func(context.Context) error, forAgent func(agents.Agent) error) (failures []error) {
	for _, target := range targets {
		agent, err := agents.Find(target)
		if target == gitTarget {
			err = forGit(ctx)
		} else if err == nil {
			err = forAgent(agent)
		}
		if err != nil {
			failures = append(failures, err)
		}
	}
	return failures
}

// invocation returns the command that runs verify on this project, from the
// project's root, or with fromTop from the repository's.
func (in *installer) invocation(fromTop bool) invocation {
	words := invocation{in.executable}
	if in.onPath {
		words[0] = programName
	}
	if fromTop && in.prefix != "" {
		words = append(words, "-C", in.prefix)
	}
	if in.configName != config.FileName {
		words = append(words, "--config", in.configName)
	}
	return words
}

// displayPath is relative to the project's root, and includes the target of a link.
func (in *installer) displayPath(path string) string {
	name, err := filepath.Rel(in.root, path)
	if err != nil {
		name = path
	}
	if target, err := os.Readlink(path); err == nil {
		return fmt.Sprintf("%s (a link to %s)", name, target)
	}
	return name
}

// save writes the text with the hooks, and reports whether it changed.
func (in *installer) save(file userFile, text string) error {
	changed, err := file.write(text)
	if changed {
		in.say("installed in %s", in.displayPath(file.path))
	} else if err == nil {
		in.say("already installed in %s", in.displayPath(file.path))
	}
	return err
}

// saveRemoval writes the text without the hooks. It deletes an empty file, unless that is linked.
func (in *installer) saveRemoval(file userFile, text string, empty bool) (err error) {
	switch {
	case text == file.text:
		in.say("not installed in %s", in.displayPath(file.path))
		return nil
	case empty && !file.linked:
		err = os.Remove(file.path)
	default:
		_, err = file.write(text)
	}
	if err == nil {
		in.say("removed from %s", in.displayPath(file.path))
	}
	return err
}
