//go:build e2e

package rig

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// The usage that the model reports for every request.
const (
	InputTokens  = 100
	OutputTokens = 5
)

// Request is what a CLI sent to the model for one step of the agent.
type Request struct {
	// Number counts the rig's requests from 1.
	Number int
	// Text is every string in the body, each on a new line.
	Text string
}

// model mocks the APIs of Anthropic, OpenAI and Google.
type model struct {
	act func(Request) (shell string)

	mu       sync.Mutex
	requests []Request
	replies  int
}

// reply is the model's answer: a tool call, or "ok" if tool is empty.
type reply struct {
	id, model, tool string
	input           any
	streamed        bool
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	body, path := gjson.ParseBytes(data), strings.ToLower(r.URL.Path)
	switch {
	case strings.HasSuffix(path, "/messages"):
		writeAnthropic(w, m.answer(body))
	case strings.HasSuffix(path, "/responses"):
		writeOpenAIResponse(w, m.answer(body))
	case strings.HasSuffix(path, "/chat/completions"):
		writeOpenAIChat(w, m.answer(body))
	case strings.HasSuffix(path, "generatecontent"):
		answer := m.answer(body)
		answer.streamed = strings.Contains(path, ":stream")
		writeGemini(w, answer)
	case strings.HasSuffix(path, "tokens"):
		writeJSON(w, object{"input_tokens": InputTokens, "totalTokens": InputTokens})
	default:
		http.NotFound(w, r)
	}
}

func (m *model) answer(body gjson.Result) reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.replies++
	answer := reply{id: fmt.Sprint(m.replies), model: body.Get("model").Str, streamed: body.Get("stream").Bool()}
	tools := toolNames(body)
	if len(tools) == 0 {
		return answer // not an agent step, such as a request for a title
	}
	request := Request{Number: len(m.requests) + 1, Text: strings.Join(allStrings(body), "\n")}
	m.requests = append(m.requests, request)
	if shell := m.act(request); shell != "" {
		answer.tool, answer.input = shellCall(tools, shell)
	}
	return answer
}

func toolNames(body gjson.Result) (names []string) {
	// Codex 0.177.3 sends its tools as an input item, grouped in namespaces.
	for _, tool := range slices.Concat(body.Get("tools").Array(), body.Get("input.0.tools").Array()) {
		for _, path := range []string{"name", "function.name", "functionDeclarations.#.name", "tools.#.name"} {
			names = append(names, allStrings(tool.Get(path))...)
		}
	}
	return names
}

func allStrings(value gjson.Result) (found []string) {
	switch value.Type {
	case gjson.String:
		return []string{value.Str}
	case gjson.JSON:
		for _, inner := range value.ForEach {
			found = append(found, allStrings(inner)...)
		}
	}
	return found
}

// shellCall runs a command through whichever shell tool the CLI offers.
func shellCall(offered []string, command string) (tool string, input any) {
	arguments, _ := json.Marshal(object{"cmd": command})
	inputs := object{
		"Bash":              object{"command": command},
		"bash":              object{"command": command, "description": "rig"},
		"exec_command":      object{"cmd": command},
		"shell_command":     object{"command": command},
		"run_shell_command": object{"command": command},
		"exec":              fmt.Sprintf("text(await tools.exec_command(%s))", arguments), // Codex takes JavaScript
	}
	for _, name := range offered {
		if input, ok := inputs[name]; ok {
			return name, input
		}
	}
	return "", nil
}
