// Package agents is the table of the coding agents that verify has hooks for:
// where each keeps them, what it calls the events, and what reply it takes.
package agents

import (
	"fmt"
	"strings"
	"time"
)

// Event is a moment in a conversation, named as `verify hook` takes it.
type Event string

// The events that verify answers.
const (
	Start  Event = "start"
	Prompt Event = "prompt"
	Stop   Event = "stop"
)

// Events lists the events in the order in which they happen.
func Events() []Event {
	return []Event{Start, Prompt, Stop}
}

// Timeout is how long an agent is told to wait for the hook. It does not follow
// the configuration, because Codex revokes its approval of an entry that changes.
func (e Event) Timeout() time.Duration {
	if e == Stop {
		return 10 * time.Minute
	}
	return time.Minute
}

// Dialect is a family of settings files and replies.
type Dialect int

const (
	// Plain replies in text. An agent of this dialect reads it through a plugin.
	Plain Dialect = iota
	// Nested has its hooks in groups, and takes context inside hookSpecificOutput.
	Nested
	// Flat has its hooks in a versioned list, and takes context at the top.
	Flat
)

// Agent is how one CLI runs hooks. The zero Agent is a caller that reads plain text.
type Agent struct {
	Name    string
	Dialect Dialect
	// File holds the hooks, below the project's root.
	File string
	// AtTop is set when File counts at the repository's root alone.
	AtTop bool
	// Names are its own for the events.
	Names map[Event]string
	// TimeUnit is that of its time-outs.
	TimeUnit time.Duration
	// ProjectVariable names the folder that it was started in, where a hook may
	// run in another.
	ProjectVariable string
	// Advice says what the user has to do before the hooks run.
	Advice []string
}

// All lists the agents.
func All() []Agent {
	claudeNames := map[Event]string{Start: "SessionStart", Prompt: "UserPromptSubmit", Stop: "Stop"}
	return []Agent{{
		Name: "claude", Dialect: Nested, File: ".claude/settings.json", Names: claudeNames, TimeUnit: time.Second,
		ProjectVariable: "CLAUDE_PROJECT_DIR",
		Advice: []string{
			"Claude Code holds hooks back until you trust the folder; `claude -p` needs no approval",
			"start it in the project's root: from a folder below, it does not read this file",
		},
	}, {
		Name: "codex", Dialect: Nested, File: ".codex/hooks.json", Names: claudeNames, TimeUnit: time.Second,
		Advice: []string{"trust the project in Codex and approve the three hooks with /hooks; until then it skips them without a word"},
	}, {
		Name: "gemini", Dialect: Nested, File: ".gemini/settings.json", TimeUnit: time.Millisecond,
		Names: map[Event]string{Start: "SessionStart", Prompt: "BeforeAgent", Stop: "AfterAgent"},
		Advice: []string{
			"trust the folder in Gemini CLI, or set GEMINI_CLI_TRUST_WORKSPACE=true for one run",
			"start it in the project's root: from a folder below, it does not read this file",
		},
	}, {
		Name: "copilot", Dialect: Flat, File: ".github/hooks/verify.json", AtTop: true, TimeUnit: time.Second,
		Names:  map[Event]string{Start: "sessionStart", Prompt: "userPromptSubmitted", Stop: "agentStop"},
		Advice: []string{"trust the folder in Copilot CLI; until then it skips the hooks"},
	}, {
		Name: "opencode", Dialect: Plain, File: ".opencode/plugins/verify.js",
		Advice: []string{"opencode loads the plugin at its next start and needs no approval; it has no stop hook"},
	}}
}

// Names lists the agents' names.
func Names() []string {
	var names []string
	for _, agent := range All() {
		names = append(names, agent.Name)
	}
	return names
}

// Find returns the agent of that name.
func Find(name string) (Agent, error) {
	for _, agent := range All() {
		if agent.Name == name {
			return agent, nil
		}
	}
	return Agent{}, fmt.Errorf("unknown agent %q; choose from %s", name, strings.Join(Names(), ", "))
}
