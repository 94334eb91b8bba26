package install

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/lazyre"
)

// neverFails ends every installed command. Gemini drops the prompt when a hook
// fails, as it would for whoever has not installed verify.
const neverFails = " || true"

func (in *installer) installAgent(agent agents.Agent) error {
	file, err := in.agentFile(agent)
	if err != nil {
		return err
	}
	add := in.withEntries
	if agent.Dialect == agents.Plain {
		add = in.plugin
	}
	text, err := add(agent, file)
	if err != nil {
		return err
	}
	if err := in.save(file, text); err != nil {
		return err
	}
	for _, advice := range agent.Advice {
		in.say("note: %s", advice)
	}
	if gjson.Get(text, "disableAllHooks").Bool() {
		in.say("note: disableAllHooks is set in %s, so no hook runs", in.shown(file.path))
	}
	return nil
}

func (in *installer) uninstallAgent(agent agents.Agent) error {
	file, err := in.agentFile(agent)
	if err != nil {
		return err
	}
	remove := in.withoutEntries
	if agent.Dialect == agents.Plain {
		remove = withoutPlugin
	}
	text, empty, err := remove(agent, file)
	if err != nil {
		return err
	}
	if err := in.saveRemoval(file, text, empty); err != nil || text == file.text {
		return err
	}
	for dir, n := file.path, strings.Count(agent.File, "/"); n > 0; n-- {
		if dir = filepath.Dir(dir); !isLink(dir) {
			os.Remove(dir) // unless it holds something
		}
	}
	return nil
}

// agentFile gives each project below the repository's root a file of its own,
// where the agent reads hooks at that root alone.
func (in *installer) agentFile(agent agents.Agent) (userFile, error) {
	if !agent.AtTop || in.prefix == "" {
		return readUserFile(filepath.Join(in.root, agent.File))
	}
	extension := filepath.Ext(agent.File)
	name := strings.TrimSuffix(agent.File, extension) + "-" + url.QueryEscape(in.prefix) + extension
	return readUserFile(filepath.Join(in.top, name))
}

// hookWords are those by which a command is known to be verify's.
func hookWords(agent agents.Agent, event agents.Event) string {
	return fmt.Sprintf(" hook %s --agent %s", event, agent.Name)
}

// generated matches what stands before hookWords in a command that install wrote.
var generated = lazyre.New(`^(verify|/\S+|'(/|[A-Z]:).*')( (-C|--config) (\S+|'.*'))*$`)

// entry is the JSON that has the agent run a command at an event.
func entry(agent agents.Agent, event agents.Event, command string) string {
	timeout := int64(event.Timeout() / agent.TimeUnit)
	if agent.Dialect == agents.Flat {
		return fmt.Sprintf(`{"type":"command","bash":%s,"timeoutSec":%d}`, jsonString(command), timeout)
	}
	return fmt.Sprintf(`{"hooks":[{"type":"command","command":%s,"timeout":%d}]}`, jsonString(command), timeout)
}

// commandOf returns a hook's command, and its place in the file.
func commandOf(hook *hujson.Value) (string, *hujson.Value) {
	if place := cmp.Or(member(hook, "command"), member(hook, "bash")); place != nil {
		if text, ok := place.Value.(hujson.Literal); ok {
			return text.String(), place
		}
	}
	return "", nil
}

func (in *installer) withEntries(agent agents.Agent, file userFile) (string, error) {
	doc, err := parseSettings(file)
	if err != nil {
		return "", err
	}
	if agent.Dialect == agents.Flat && member(&doc.root, "version") == nil {
		doc.add(&doc.root, 1, "version", "1")
	}
	hooks, err := doc.ensure(&doc.root, 1, "hooks", "{}")
	if err != nil {
		return "", err
	}
	for _, event := range agents.Events() {
		list, err := doc.ensure(hooks, 2, agent.Names[event], "[]")
		if err != nil {
			return "", err
		}
		words := hookWords(agent, event)
		if command := in.command(agent.AtTop) + words + neverFails; !update(list, words, command) {
			doc.add(list, 3, "", entry(agent, event, command))
		}
	}
	return doc.String(), nil
}

// update reports whether a list of hooks or groups already runs verify. A
// command that install wrote follows the program's place; one that the user
// has edited stays.
func update(list *hujson.Value, words, wanted string) (found bool) {
	for _, item := range elements(list) {
		command, place := commandOf(item)
		program, rest, ours := strings.Cut(command, words)
		if ours && command != wanted && rest == neverFails && generated().MatchString(program) {
			place.Value = hujson.String(wanted)
		}
		found = update(member(item, "hooks"), words, wanted) || ours || found
	}
	return found
}

func (in *installer) withoutEntries(agent agents.Agent, file userFile) (text string, empty bool, err error) {
	doc, err := parseSettings(file)
	if err != nil {
		return "", false, err
	}
	hooks, removed := member(&doc.root, "hooks"), false
	for _, event := range agents.Events() {
		if list := member(hooks, agent.Names[event]); in.removeFrom(doc, list, hookWords(agent, event)) {
			removed = true
			doc.removeIfEmpty(hooks, list)
		}
	}
	if !removed {
		return file.text, false, nil
	}
	doc.removeIfEmpty(&doc.root, hooks)
	bare := strings.Join(strings.Fields(doc.root.String()), "")
	return doc.String(), bare == "{}" || agent.Dialect == agents.Flat && bare == `{"version":1}`, nil
}

// removeFrom takes verify's hooks out of a list, and the groups that held nothing else.
func (in *installer) removeFrom(doc *settings, list *hujson.Value, words string) (removed bool) {
	for _, item := range slices.Backward(elements(list)) {
		command, _ := commandOf(item)
		group := member(item, "hooks")
		switch ours := strings.Contains(command, words); {
		case ours && strings.ContainsAny(unquoted(strings.TrimSuffix(command, neverFails)), ";&|\n"):
			in.say("note: kept a hook that does more than run verify: %s", command)
		case ours:
			removed = true
			doc.remove(list, item)
		case in.removeFrom(doc, group, words):
			if removed = true; isEmpty(group) {
				doc.remove(list, item)
			}
		}
	}
	return removed
}

var quoted = lazyre.New(`'[^']*'|\\'`)

func unquoted(command string) string {
	return quoted().ReplaceAllString(command, "")
}
