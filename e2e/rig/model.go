//go:build e2e

package rig

import (
	"fmt"
	"io"
	"net/http"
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
	Text         string
	FromSubagent bool
}

// model mocks the APIs of Anthropic, OpenAI and Google.
type model struct {
	act func(Request) Step

	mu       sync.Mutex
	requests []Request
	replies  int
	// spawned means that the parent has started a subagent, and is yet to wait for it.
	spawned bool
}

// reply is the model's answer: a tool call, or "ok" if tool is empty.
type reply struct {
	id, model, tool, namespace string
	input                      any
	streamed                   bool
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
	tools := offeredTools(body)
	if len(tools) == 0 {
		return answer // not an agent step, such as a request for a title
	}
	request := Request{Number: len(m.requests) + 1, Text: strings.Join(allStrings(body), "\n"), FromSubagent: isFromSubagent(body)}
	m.requests = append(m.requests, request)
	called, input := m.step(request).call(tools)
	m.spawned = m.spawned || called.name == "spawn_agent"
	answer.tool, answer.namespace, answer.input = called.name, called.namespace, input
	return answer
}

func (m *model) step(request Request) Step {
	if m.spawned && !request.FromSubagent {
		m.spawned = false
		return awaitSubagent
	}
	if step := m.act(request); step.inputs != nil {
		return step
	}
	return completeTask // only Gemini's subagents are offered it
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
