package install

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/verify/verify/internal/agents"
)

//go:embed opencode.js
var opencodePlugin string

// plugin is the module through which opencode calls the hooks.
func (in *installer) plugin(_ agents.Agent, file userFile) (string, error) {
	if file.text != "" && !isPlugin(file.text) {
		return "", fmt.Errorf("%s is not verify's\nhint: nothing was changed; rename that file and run this again", file.path)
	}
	var words []string
	for _, word := range append([]string{in.program()}, in.arguments(false)...) {
		words = append(words, jsonString(word))
	}
	text := strings.Replace(opencodePlugin, `["verify"]`, "["+strings.Join(words, ", ")+"]", 1)
	return strings.ReplaceAll(text, "\n", file.newline()), nil
}

func withoutPlugin(_ agents.Agent, file userFile) (text string, empty bool, err error) {
	if !isPlugin(file.text) {
		return file.text, false, nil
	}
	return "", true, nil
}

func isPlugin(text string) bool {
	firstLine, _, _ := strings.Cut(opencodePlugin, "\n")
	return strings.Contains(text, firstLine)
}
