package install

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/lazyre"
)

// pluginSlot is the placeholder for the invocation in a plugin's source.
const pluginSlot = `["verify"]`

// pluginMark starts the first line of a plugin.
func pluginMark(agent agents.Agent) string {
	return "// Written by `verify install " + agent.Name + "`"
}

// withPlugin returns the text of the plugin through which the agent calls the hooks.
func (in *installer) withPlugin(agent agents.Agent, file userFile) (string, error) {
	wanted := in.invocation(false)
	switch {
	case file.text == "":
	case !isPlugin(agent, file.text):
		return "", fmt.Errorf("%s is not verify's\nhint: nothing was changed; rename that file and run this again", file.path)
	case !wanted.canReplace(pluginInvocation(agent, file.text)):
		in.reportKept(file, "the plugin")
		return file.text, nil
	}
	var words []string
	for _, word := range wanted {
		words = append(words, jsonString(word))
	}
	text := strings.Replace(agent.Plugin, pluginSlot, "["+strings.Join(words, ", ")+"]", 1)
	return strings.ReplaceAll(text, "\n", file.newline()), nil
}

func (in *installer) withoutPlugin(agent agents.Agent, file userFile) (text string, empty bool, err error) {
	switch {
	case !isPlugin(agent, file.text):
		return file.text, false, nil
	case pluginInvocation(agent, file.text) == nil:
		return "", false, fmt.Errorf("%s has your edits\nhint: nothing was changed; delete that file yourself", file.path)
	default:
		return "", true, nil
	}
}

func isPlugin(agent agents.Agent, text string) bool {
	return strings.Contains(text, pluginMark(agent)) || strings.Contains(text, `"--agent", `+jsonString(agent.Name))
}

// filledSlot matches the invocation in an installed plugin.
var filledSlot = lazyre.New(`(?m) = (\[".*"\]);$`)

// pluginInvocation returns nil if the user has edited the plugin. The end of the first
// line is ignored, because it differs between releases.
func pluginInvocation(agent agents.Agent, text string) (v invocation) {
	first, text, _ := strings.Cut(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	slot := filledSlot().FindStringSubmatch(text)
	if !strings.Contains(first, pluginMark(agent)) || slot == nil || json.Unmarshal([]byte(slot[1]), &v) != nil {
		return nil
	}
	_, source, _ := strings.Cut(agent.Plugin, "\n")
	if text = strings.Replace(text, slot[1], pluginSlot, 1); text != source && !slices.Contains(agent.EarlierPlugins, digest.Of(text)) {
		return nil
	}
	return v
}
