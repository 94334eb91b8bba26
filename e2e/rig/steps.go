//go:build e2e

package rig

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// Step is what the model does in answer to a request. The zero Step ends the turn.
type Step struct {
	// inputs has the input of each tool that can do it, since every CLI has its own.
	inputs object
	before func()
}

// Do calls before while the agent waits for the model, as when the user works beside it.
func Do(before func(), step Step) Step {
	step.before = before
	return step
}

// Shell runs a command. An empty one ends the turn.
func Shell(command string) Step {
	if command == "" {
		return Step{}
	}
	return Step{inputs: object{
		"Bash":              object{"command": command},
		"bash":              object{"command": command, "description": "rig"},
		"exec_command":      object{"cmd": command},
		"shell_command":     object{"command": command},
		"run_shell_command": object{"command": command},
		"exec":              viaExec("exec_command", object{"cmd": command}),
	}}
}

// viaExec calls a tool from the JavaScript that Codex takes.
func viaExec(tool string, input any) string {
	return fmt.Sprintf("text(await tools.%s(%s))", tool, encode(input))
}

// Read reads a file. Claude Code edits only what it has read.
func (r *Rig) Read(name string) Step {
	file := filepath.Join(r.Dir, name)
	return Step{inputs: object{
		"Read": object{"file_path": file}, "read_file": object{"file_path": file}, "view": object{"path": file}, "read": object{"filePath": file},
		"exec": viaExec("exec_command", object{"cmd": "cat " + name}),
	}}
}

// Edit replaces a whole line of a file with the agent's own tool.
func (r *Rig) Edit(name, old, next string) Step {
	file := filepath.Join(r.Dir, name)
	patch := fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", name, old, next)
	return Step{inputs: object{
		"Edit":    object{"file_path": file, "old_string": old, "new_string": next},
		"replace": object{"file_path": file, "old_string": old, "new_string": next, "instruction": "rig"},
		"edit":    object{"path": file, "old_str": old, "new_str": next, "filePath": file, "oldString": old, "newString": next},
		"exec":    viaExec("apply_patch", patch),
	}}
}

// subtask is a subagent's whole prompt, by which its requests are known.
const subtask = "RIG_SUBTASK"

// Delegate starts a subagent, and waits for it.
func Delegate() Step {
	return Step{inputs: object{
		"Agent":        object{"description": "rig", "prompt": subtask, "subagent_type": "general-purpose", "run_in_background": false},
		"invoke_agent": object{"agent_name": "generalist", "prompt": subtask},
		"task":         object{"description": "rig", "prompt": subtask, "name": "rig", "agent_type": "general-purpose", "mode": "sync", "subagent_type": "general"},
		"spawn_agent":  object{"task_name": "rig", "message": subtask, "fork_turns": "none"},
	}}
}

var (
	// Codex waits for a subagent in a second call.
	awaitSubagent = Step{inputs: object{"wait_agent": object{"timeout_ms": 120_000}}}
	// A subagent of Gemini's must say that it is done.
	completeTask = Step{inputs: object{"complete_task": object{"result": object{"response": "ok"}}}}
)

// isFromSubagent tells a subagent from its parent, whose history has the subtask as a call's input.
func isFromSubagent(body gjson.Result) bool {
	return strings.Contains(body.Raw, subtask) && !hasDelegated(body)
}

func hasDelegated(value gjson.Result) bool {
	if value.Type != gjson.JSON {
		return false
	}
	for key, inner := range value.ForEach {
		isInput := key.Str == "args" || key.Str == "arguments" || key.Str == "input" && !inner.IsArray()
		if isInput && strings.Contains(inner.Raw, subtask) || hasDelegated(inner) {
			return true
		}
	}
	return false
}

// tool is one that a request offers.
type tool struct {
	name, namespace string
	fields          gjson.Result
}

func offeredTools(body gjson.Result) (tools []tool) {
	// Codex 0.177.3 sends its tools as an input item, grouped in namespaces.
	for _, item := range append(body.Get("tools").Array(), body.Get("input.0.tools").Array()...) {
		declarations, namespace := append(item.Get("functionDeclarations").Array(), item.Get("function").Array()...), ""
		if item.Get("tools").Exists() {
			declarations, namespace = item.Get("tools").Array(), item.Get("name").Str
		} else if len(declarations) == 0 {
			declarations = append(declarations, item)
		}
		for _, d := range declarations {
			if name := d.Get("name").Str; name != "" {
				tools = append(tools, tool{name, namespace, d.Get("[input_schema,parameters,parametersJsonSchema].0.properties")})
			}
		}
	}
	return tools
}

// call picks the first offered tool that can do the step. Two CLIs give one name to tools
// with different fields, so it keeps only the declared ones.
func (s Step) call(offered []tool) (tool, any) {
	for _, t := range offered {
		switch input := s.inputs[t.name].(type) {
		case string:
			return t, input
		case object:
			declared := object{}
			for key, value := range input {
				if t.fields.Get(key).Exists() {
					declared[key] = value
				}
			}
			return t, declared
		}
	}
	return tool{}, nil
}

// Play has the model take the steps in order and then end its turn. A subagent takes subagentSteps.
func (r *Rig) Play(steps []Step, subagentSteps ...Step) {
	left := map[bool][]Step{false: steps, true: subagentSteps}
	r.next = func(request Request) Step {
		queue := left[request.FromSubagent]
		if len(queue) == 0 {
			return Step{}
		}
		left[request.FromSubagent] = queue[1:]
		if queue[0].before != nil {
			queue[0].before()
		}
		return queue[0]
	}
}
