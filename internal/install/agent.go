package install

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/agents"
)

func (in *installer) installAgent(agent agents.Agent) error {
	file, err := in.agentFile(agent)
	if err != nil {
		return err
	}
	add := in.withEntries
	if agent.Plugin != "" {
		add = in.withPlugin
	}
	text, err := add(agent, file)
	if err != nil {
		return err
	}
	if err := in.save(file, text); err != nil {
		return err
	}
	in.installSkill(agent)
	for _, note := range agent.InstallNotes {
		in.say("note: %s", note)
	}
	if gjson.Get(text, "disableAllHooks").Bool() {
		in.say("note: disableAllHooks is set in %s, so no hook runs", in.displayPath(file.path))
	}
	return nil
}

func (in *installer) uninstallAgent(agent agents.Agent) error {
	file, err := in.agentFile(agent)
	if err != nil {
		return err
	}
	remove := in.withoutEntries
	if agent.Plugin != "" {
		remove = in.withoutPlugin
	}
	text, empty, err := remove(agent, file)
	if err != nil {
		return err
	}
	if err := in.saveRemoval(file, text, empty); err != nil {
		return err
	}
	if text != file.text {
		removeEmptyParents(file.path, agent.HookFile)
	}
	return in.uninstallSkill(agent)
}

// removeEmptyParents removes the empty directories above a file, as far as its relative name has any.
func removeEmptyParents(path, name string) {
	for range strings.Count(name, "/") {
		if path = filepath.Dir(path); !isLink(path) {
			os.Remove(path) // fails unless it is empty
		}
	}
}

// isInstalled reports whether the agent has any of verify's hooks in this project.
func (in *installer) isInstalled(agent agents.Agent) bool {
	file, _ := in.agentFile(agent)
	if agent.Plugin != "" {
		return isPlugin(agent, file.text)
	}
	return slices.ContainsFunc(agent.Events(), func(event agents.Event) bool { return runsHook(file.text, string(event)) })
}

// agentFile reads the agent's hook file. If that must be at the repository's root,
// each project in a subdirectory gets a file with its own name.
func (in *installer) agentFile(agent agents.Agent) (userFile, error) {
	if !agent.AtRepoRoot || in.prefix == "" {
		return readUserFile(filepath.Join(in.root, agent.HookFile))
	}
	extension := filepath.Ext(agent.HookFile)
	name := strings.TrimSuffix(agent.HookFile, extension) + "-" + url.QueryEscape(in.prefix) + extension
	return readUserFile(filepath.Join(in.top, name))
}

// findHooks searches a list of hooks or of hook groups.
func findHooks(list *hujson.Value, agent agents.Agent, event agents.Event) (found []verifyHook) {
	for _, item := range elements(list) {
		if hook, ours := (entry{agent, event}).read(item); ours {
			found = append(found, hook)
		}
		found = append(found, findHooks(member(item, "hooks"), agent, event)...)
	}
	return found
}

func (in *installer) withEntries(agent agents.Agent, file userFile) (string, error) {
	doc, err := parseSettings(file)
	if err != nil {
		return "", err
	}
	if agent.Versioned && member(&doc.root, "version") == nil {
		doc.add(&doc.root, 1, "version", "1")
	}
	hooks, err := doc.ensure(&doc.root, 1, "hooks", "{}")
	if err != nil {
		return "", err
	}
	wanted := in.invocation(agent.AtRepoRoot)
	var existing []verifyHook
	for _, event := range agent.Events() {
		for _, name := range agent.EventNames[event] {
			list, err := doc.ensure(hooks, 2, name, "[]")
			if err != nil {
				return "", err
			}
			found := findHooks(list, agent, event)
			if existing = append(existing, found...); len(found) == 0 {
				doc.add(list, 3, "", entry{agent, event}.json(wanted))
			}
		}
	}
	for _, hook := range existing {
		if slices.Equal(hook.invocation, wanted) || wanted.canReplace(hook.invocation) && writtenByInstall(hook, existing, wanted) {
			hook.update(doc, wanted)
		} else {
			in.reportKept(file, "`"+hook.command+"`")
		}
	}
	return doc.String(), nil
}

// writtenByInstall distinguishes a verify that has moved from one that the user chose
// for some events: install gives every event the same invocation.
func writtenByInstall(hook verifyHook, all []verifyHook, wanted invocation) bool {
	same := 0
	for _, other := range all {
		if slices.Equal(other.invocation, wanted) {
			return false
		}
		if slices.Equal(other.invocation, hook.invocation) {
			same++
		}
	}
	return same > 1
}

func (in *installer) withoutEntries(agent agents.Agent, file userFile) (text string, empty bool, err error) {
	doc, err := parseSettings(file)
	if err != nil {
		return "", false, err
	}
	hooks, removed := member(&doc.root, "hooks"), false
	for _, event := range agent.Events() {
		for _, name := range agent.EventNames[event] {
			if list := member(hooks, name); in.removeHooks(doc, list, agent, event) {
				removed = true
				doc.removeIfEmpty(hooks, list)
			}
		}
	}
	if !removed {
		return file.text, false, nil
	}
	doc.removeIfEmpty(&doc.root, hooks)
	bare := strings.Join(strings.Fields(doc.root.String()), "")
	return doc.String(), bare == "{}" || agent.Versioned && bare == `{"version":1}`, nil
}

// removeHooks removes verify's hooks from a list, and any group that this leaves empty.
func (in *installer) removeHooks(doc *settings, list *hujson.Value, agent agents.Agent, event agents.Event) (removed bool) {
	for _, item := range slices.Backward(elements(list)) {
		group := member(item, "hooks")
		switch hook, ours := (entry{agent, event}).read(item); {
		case ours && hook.otherCommand() != "":
			in.say("note: kept a hook that does more than run verify: %s", hook.otherCommand())
		case ours:
			removed = true
			doc.remove(list, item)
		case in.removeHooks(doc, group, agent, event):
			if removed = true; isEmpty(group) {
				doc.remove(list, item)
			}
		}
	}
	return removed
}
