package hooks

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/textfile"
)

// Caller returns the agent that is running a hook installed for the named agent,
// which may be another one (see agents.Agent.RunsHooksOf). duplicate means that
// the other agent has its own hook for the event too, so this call should do nothing.
func Caller(name string, event agents.Event) (agent agents.Agent, duplicate bool, err error) {
	if name == "" {
		return agents.Agent{}, false, nil
	}
	for _, other := range agents.All() {
		if root := os.Getenv(other.HookRootVar); other.RunsHooksOf == name && root != "" {
			own, _ := textfile.Read(filepath.Join(root, other.HookFile), maxCommandFile)
			return other, strings.Contains(own, " hook "+string(event)) && strings.Contains(own, "verify"), nil
		}
	}
	agent, err = agents.Find(name)
	return agent, false, err
}

// Unheard reports whether a reply would not reach the model. The hook must then print
// nothing and record nothing as told, so that a later hook says it.
func Unheard(agent agents.Agent, event agents.Event, p Payload) bool {
	return event == agents.Shell || p.Aborted || agent.DropsReply != nil && agent.DropsReply(event, p.Tool)
}

// MustRepeat reports whether what still fails must be told again, because it may have gone to a subagent.
func MustRepeat(agent agents.Agent, p Payload) bool {
	return agent.SubagentTool != "" && p.Tool.Name == agent.SubagentTool
}

// SearchDirs lists where to look for the project, in order: the directory where the
// agent started, the hook's working directory, and the one in the payload.
func SearchDirs(agent agents.Agent, payload Payload) []string {
	var folders []string
	if startDir := os.Getenv(agent.StartDirVar); startDir != "" {
		folders = append(folders, followWorktree(startDir))
	}
	if folders = append(folders, "."); payload.Dir != "" {
		folders = append(folders, payload.Dir)
	}
	return folders
}

// FindConfig returns the configuration of the first folder that has one. If the search
// passes the place of a configuration that this conversation used and that has since
// been deleted, it also returns that path.
func FindConfig(folders []string, file, key string) (path, deleted string, err error) {
	for _, folder := range folders {
		path, notFound := config.Find(folder, file)
		if deleted = cmp.Or(deleted, findDeleted(folder, file, key)); notFound == nil {
			return path, deleted, nil
		}
		if err == nil || folder == "." {
			err = notFound
		}
	}
	return "", deleted, err
}

// findDeleted searches like config.Find, for a directory with a record of the conversation but no configuration.
func findDeleted(folder, file, key string) string {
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
		if loadConversation(dir, key).AtStart != nil {
			return path
		}
		if file != "" || dir == nearestDotGit(dir) {
			return ""
		}
	}
}

// followWorktree maps the directory where the agent started into the linked worktree that it is in, if any.
func followWorktree(startDir string) string {
	cwd, _ := os.Getwd()
	top, startTop := nearestDotGit(cwd), nearestDotGit(startDir)
	current, linked := commonGitDir(top)
	original, _ := commonGitDir(startTop)
	rel, err := filepath.Rel(startTop, startDir)
	if err != nil || !linked || !os.SameFile(current, original) {
		return startDir
	}
	return filepath.Join(top, rel)
}

// commonGitDir returns the git directory that a repository's worktrees share, or nil
// outside git. Starting git would slow every hook.
func commonGitDir(top string) (shared os.FileInfo, linked bool) {
	dir := git.FolderAt(top)
	if linked = dir != filepath.Join(top, ".git") && filepath.Base(filepath.Dir(dir)) == "worktrees"; linked {
		dir = filepath.Dir(filepath.Dir(dir))
	}
	shared, _ = os.Stat(dir)
	return shared, linked
}

// nearestDotGit returns the nearest directory with a .git, or the file system's root.
// Like config.Find and unlike git.FindWorkTree, it accepts a .git without HEAD.
func nearestDotGit(dir string) string {
	for dir != filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}
