package hooks

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/config"
)

// Caller returns the agent that is running a hook installed for the named agent,
// which may be another one (see agents.Agent.RunsHooksOf). duplicate means that
// the other agent has its own hooks too, so this call should print nothing.
func Caller(name string) (agent agents.Agent, duplicate bool, err error) {
	if name == "" {
		return agents.Agent{}, false, nil
	}
	for _, other := range agents.All() {
		if root := os.Getenv(other.HookRootVar); other.RunsHooksOf == name && root != "" {
			_, missing := os.Stat(filepath.Join(root, other.HookFile))
			return other, missing == nil, nil
		}
	}
	agent, err = agents.Find(name)
	return agent, false, err
}

// LeavesToPrompt reports whether a hook must print nothing, and let the next prompt hook give the state.
func LeavesToPrompt(agent agents.Agent, event agents.Event) bool {
	return agent.NeedsSilence != nil && agent.NeedsSilence(event)
}

// Folders lists where to look for the project that the agent works on: where it
// was started, else where the hook runs, else where the payload says that it is.
func Folders(agent agents.Agent, payload Payload) []string {
	var folders []string
	if started := os.Getenv(agent.StartDirVar); started != "" {
		folders = append(folders, followWorktree(started))
	}
	if folders = append(folders, "."); payload.Dir != "" {
		folders = append(folders, payload.Dir)
	}
	return folders
}

// FindConfig returns the configuration of the first folder that has one. Before
// that it may come to one that the conversation began with and that is gone.
func FindConfig(folders []string, file, key string) (path, gone string, err error) {
	for _, folder := range folders {
		path, notFound := config.Find(folder, file)
		if gone = cmp.Or(gone, findGone(folder, file, key)); notFound == nil {
			return path, gone, nil
		}
		if err == nil || folder == "." {
			err = notFound
		}
	}
	return "", gone, err
}

// findGone looks where config.Find does, for a record of the conversation with no configuration beside it.
func findGone(folder, file, key string) string {
	if filepath.IsAbs(file) {
		folder = ""
	}
	dir, err := config.RealFolder(filepath.Join(folder, filepath.Dir(file)))
	if err != nil {
		return ""
	}
	for ; ; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, filepath.Base(cmp.Or(file, config.FileName)))
		if _, err := os.Lstat(path); err == nil {
			return ""
		}
		if recall(dir, key).Before != nil {
			return path
		}
		if file != "" || dir == treeTop(dir) {
			return ""
		}
	}
}

// followWorktree moves the folder in which the agent was started to the linked
// worktree that it has entered since, if any.
func followWorktree(started string) string {
	here, _ := os.Getwd()
	top, startedTop := treeTop(here), treeTop(started)
	repository, linked := repositoryOf(top)
	own, _ := repositoryOf(startedTop)
	below, err := filepath.Rel(startedTop, started)
	if err != nil || !linked || !os.SameFile(repository, own) {
		return started
	}
	return filepath.Join(top, below)
}

// repositoryOf finds the git folder that a tree shares with its other worktrees,
// without the cost of asking git. It is nil outside git.
func repositoryOf(top string) (shared os.FileInfo, linked bool) {
	dir := filepath.Join(top, ".git")
	if link, err := os.ReadFile(dir); err == nil {
		if dir = strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")); !filepath.IsAbs(dir) {
			dir = filepath.Join(top, dir)
		}
		linked = filepath.Base(filepath.Dir(dir)) == "worktrees"
	}
	if linked {
		dir = filepath.Dir(filepath.Dir(dir))
	}
	shared, _ = os.Stat(dir)
	return shared, linked
}

// treeTop is the nearest folder with a .git, or else the file system's root.
func treeTop(dir string) string {
	for dir != filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}
