package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/shell"
)

// entry writes and reads one hook in an agent's settings. Its text is the same on every system, so that a team can share it.
type entry struct {
	agent agents.Agent
	event agents.Event
}

// arguments follow the invocation in an installed command.
func (e entry) arguments() string {
	return fmt.Sprintf(" hook %s --agent %s", e.event, e.agent.Name)
}

func (e entry) command(v invocation) string {
	start := v.String()
	if e.agent.WindowsKey == "" {
		start = shell.QuoteForPowerShellToo(v...)
	}
	return start + e.arguments() + e.agent.CommandEnd
}

// programInCmd is verify.exe for both cmd.exe and PowerShell. Unquoted, cmd.exe may take it
// for its own command verify, and PowerShell would not run a name that starts with a quote.
const programInCmd = `v"erify.exe"`

func (e entry) windowsCommand(v invocation) string {
	words := append([]string{programName + ".exe"}, v[1:]...)
	if drivePath().MatchString(v[0]) {
		words[0] = strings.ReplaceAll(v[0], "/", `\`)
	}
	start := shell.QuoteForWindows(words...)
	if flags, byName := strings.CutPrefix(start, programName+".exe"); byName && e.agent.MayUseCmd {
		start = programInCmd + flags
	}
	return start + e.arguments() + e.agent.WindowsEnd
}

func (e entry) json(v invocation) string {
	commands := jsonString(e.command(v))
	if e.agent.WindowsKey != "" {
		commands += "," + jsonString(e.agent.WindowsKey) + ":" + jsonString(e.windowsCommand(v))
	}
	text := fmt.Sprintf(e.agent.Entry, commands, e.event.Timeout()/e.agent.TimeUnit)
	if e.event == agents.Shell {
		return `{"matcher":` + jsonString(e.agent.ShellTool) + "," + text[1:]
	}
	return text
}

// verifyHook is an entry in an agent's settings that runs verify.
type verifyHook struct {
	entry
	// object holds node, the command, and windowsNode, which may be nil.
	object, node, windowsNode *hujson.Value
	command                   string
	// invocation is nil unless the command has a form that install writes or once wrote.
	invocation invocation
}

func (e entry) read(object *hujson.Value) (h verifyHook, ours bool) {
	h = verifyHook{entry: e, object: object}
	if e.agent.WindowsKey != "" {
		h.windowsNode = member(object, e.agent.WindowsKey)
	}
	h.node = cmp.Or(member(object, "command"), member(object, "bash"), h.windowsNode) // "bash" in Copilot CLI
	h.command = stringOf(h.node)
	for _, end := range []string{e.agent.CommandEnd, agents.OrTrue} {
		if start, found := strings.CutSuffix(h.command, e.arguments()+end); found && h.node != h.windowsNode {
			h.invocation = parseInvocation(start)
		}
	}
	return h, h.invocation != nil || runsHook(h.command, string(e.event))
}

// update leaves a command that needs no change in its own quoting, because Codex approves a hook by its text.
// It keeps a command for Windows that the user has edited.
func (h verifyHook) update(doc *settings, wanted invocation) {
	if !slices.Equal(h.invocation, wanted) || !strings.HasSuffix(h.command, h.arguments()+h.agent.CommandEnd) {
		h.node.Value = hujson.String(h.entry.command(wanted))
	}
	switch {
	case h.agent.WindowsKey == "":
	case h.windowsNode == nil:
		doc.addAfter(h.object, h.node, h.agent.WindowsKey, h.windowsCommand(wanted))
	case stringOf(h.windowsNode) == h.windowsCommand(h.invocation):
		h.windowsNode.Value = hujson.String(h.windowsCommand(wanted))
	}
}

// otherCommand returns the entry's command that does more than run verify, or "".
func (h verifyHook) otherCommand() string {
	if runsOtherCommands(h.command, string(h.event)) {
		return h.command
	}
	windows := stringOf(h.windowsNode)
	if (h.invocation == nil || windows != h.windowsCommand(h.invocation)) && runsOtherCommands(windows, string(h.event)) {
		return windows
	}
	return ""
}
