// Package agents describes the coding agents that verify supports: how each one
// runs hooks, and what it loads into its context. Each agent has one file and a
// row in All. No other package compares an agent's name.
package agents

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// All lists the agents. `verify budget` defaults to the first.
func All() []Agent {
	return []Agent{claude(), codex(), gemini(), copilot(), opencode(), cursor()}
}

// sharedSkills is read by every agent but Claude Code.
const sharedSkills = ".agents/skills"

// The ends of commands. Windows PowerShell 5.1 cannot parse OrTrue, which commit 73c1e84 wrote for every agent.
const (
	OrTrue   = " || true"
	exitZero = "; exit 0"
)

// Agent describes one CLI. The zero Agent is an unknown caller that reads plain text.
type Agent struct {
	Name string

	// HookFile is relative to the project's root, or with AtRepoRoot to the repository's.
	HookFile   string
	AtRepoRoot bool
	// Plugin is the source of HookFile for an agent that has no command hooks.
	Plugin string
	// EarlierPlugins are the digests of its released versions, without their first line.
	EarlierPlugins []string
	// Versioned means that HookFile needs "version": 1.
	Versioned bool
	// EventNames has the agent's names for each event that gets a hook, the usual one first.
	EventNames map[Event][]string
	// Entry is the JSON of one hook: %s is the command, and %d the timeout in TimeUnit.
	Entry    string
	TimeUnit time.Duration
	// CommandEnd follows the command, so that it exits 0 for someone without verify.
	CommandEnd string
	// WindowsKey, if set, holds the command that the agent prefers on Windows, which WindowsEnd follows.
	// Without it, the one command must suit both sh and PowerShell.
	WindowsKey, WindowsEnd string
	// MayUseCmd means that cmd.exe runs that command where there is no PowerShell.
	MayUseCmd bool
	// ShellTool is the matcher of the Shell event's entry.
	ShellTool string
	// SkillDir is where install puts verify's skill, relative to the project's root.
	SkillDir string
	// InstallNotes say what the user must do before the hooks run.
	InstallNotes []string

	// ContextReply adds text to the context, and StopReply forces another turn.
	// Both are nil for an agent that reads plain text.
	ContextReply func(eventName, text string) map[string]any
	StopReply    func(reason string) map[string]any
	// DropsReply, if not nil, reports whether a reply would not reach the model.
	DropsReply func(Event, Tool) bool
	// SubagentTool is set if a subagent's hooks cannot be told from its parent's. It names the tool that runs one.
	SubagentTool string
	// StartDirVar holds the directory where the agent started, if hooks may run elsewhere.
	StartDirVar string
	// RunsHooksOf names another agent whose hooks this one also runs. Such a hook
	// detects it by HookRootVar, the variable with the directory above HookFile.
	RunsHooksOf, HookRootVar string

	// MarkerFiles show that a project uses the agent.
	MarkerFiles []string
	// ReadSetup reads the agent's settings.
	ReadSetup func(Dirs) (Setup, error)
	// MeasuredWith is the version and date of Setup.BuiltInTokens, or empty if that is unknown.
	MeasuredWith string
}

// Setup is what an agent loads before the first prompt.
type Setup struct {
	// BuiltInTokens is the size of its first non-interactive request in an empty repository.
	BuiltInTokens    int
	InstructionFiles []string
	// ImportDepth limits nested @path imports.
	ImportDepth int
	// ImportsFrom, if set, names the only instruction files whose imports are followed.
	ImportsFrom []string
	// MaxBytes, if set, limits the total size of the project's instruction files.
	MaxBytes      int
	DropsComments bool
	// SkillFiles are listed to the model by the SkillFields of their front matter. "path" is the file's.
	SkillFiles, SkillFields []string
	Servers                 []MCPServer
}

// Events lists the events for which the agent has a command hook.
func (a Agent) Events() []Event {
	return slices.DeleteFunc(Events(), func(e Event) bool { return len(a.EventNames[e]) == 0 })
}

// Names lists the agents' names.
func Names() []string {
	var names []string
	for _, agent := range All() {
		names = append(names, agent.Name)
	}
	return names
}

// Find returns the named agent.
func Find(name string) (Agent, error) {
	for _, agent := range All() {
		if agent.Name == name {
			return agent, nil
		}
	}
	return Agent{}, fmt.Errorf("unknown agent %q; choose from %s", name, strings.Join(Names(), ", "))
}
