package install

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/verify/verify/internal/agents"
)

//go:embed opencode.js
var opencodePlugin string

const (
	pluginMark = "// Written by `verify install opencode`"
	// pluginSlot is where the plugin's source holds the invocation.
	pluginSlot = `["verify"]`
)

// plugin is the module through which opencode calls the hooks.
func (in *installer) plugin(_ agents.Agent, file userFile) (string, error) {
	wanted := in.invocation(false)
	switch {
	case file.text == "":
	case !isPlugin(file.text):
		return "", fmt.Errorf("%s is not verify's\nhint: nothing was changed; rename that file and run this again", file.path)
	case !wanted.replaces(pluginInvocation(file.text)):
		in.keep(file, "the plugin")
		return file.text, nil
	}
	var words []string
	for _, word := range wanted {
		words = append(words, jsonString(word))
	}
	text := strings.Replace(opencodePlugin, pluginSlot, "["+strings.Join(words, ", ")+"]", 1)
	return strings.ReplaceAll(text, "\n", file.newline()), nil
}

func (in *installer) withoutPlugin(_ agents.Agent, file userFile) (text string, empty bool, err error) {
	switch {
	case !isPlugin(file.text):
		return file.text, false, nil
	case pluginInvocation(file.text) == nil:
		return "", false, fmt.Errorf("%s has your edits\nhint: nothing was changed; delete that file yourself", file.path)
	default:
		return "", true, nil
	}
}

func isPlugin(text string) bool {
	return strings.Contains(text, pluginMark) || strings.Contains(text, `"--agent", "opencode"`)
}

// pluginInvocation is nil if anything else in the plugin was edited, other than the end of its first line.
func pluginInvocation(text string) (v invocation) {
	first, text, _ := strings.Cut(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	_, source, _ := strings.Cut(opencodePlugin, "\n")
	before, after, _ := strings.Cut(source, pluginSlot)
	text, starts := strings.CutPrefix(text, before)
	text, ends := strings.CutSuffix(text, after)
	if !strings.Contains(first, pluginMark) || !starts || !ends || json.Unmarshal([]byte(text), &v) != nil {
		return nil
	}
	return v
}
