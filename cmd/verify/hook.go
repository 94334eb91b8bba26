package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/hooks"
	"github.com/verify/verify/internal/proc"
)

var eventHelp = map[agents.Event]cobra.Command{
	agents.Start: {
		Short:   "Print the state of the checks as a conversation starts",
		Example: "  verify hook start\n  verify hook start --agent claude",
	},
	agents.Prompt: {
		Short:   "Print the state of the checks before a prompt, unless the conversation has it",
		Example: "  verify hook prompt\n  echo '{\"session_id\": \"a\"}' | verify hook prompt --agent codex",
	},
	agents.Shell: {
		Short:   "End the background run before a shell command that it could disturb",
		Example: "  echo '{\"tool_input\": {\"command\": \"npm start\"}}' | verify hook shell",
	},
	agents.Edit: {
		Short:   "Print the failures and fixes that the conversation has not been told",
		Example: "  verify hook edit\n  verify hook edit --agent claude",
	},
	agents.Stop: {
		Short:   "Send the agent back when its changes made a check fail",
		Example: "  verify hook stop\n  verify hook stop --agent gemini --wait 50s",
	},
}

func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Answer a hook of an agent or of git",
		Long: `Answer a hook of an agent or of git. verify install sets these up.

The agent hooks read the agent's JSON from standard input, and always exit 0.`,
		Example: "  verify hook prompt\n  verify hook pre-commit",
		Args:    cobra.ArbitraryArgs,
		RunE:    unknownHook,
	}
	for _, event := range agents.Events() {
		cmd.AddCommand((&agentHook{app: a, event: event}).command())
	}
	cmd.AddCommand(a.preCommitCommand(), a.workCommand())
	return cmd
}

func unknownHook(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	return fmt.Errorf("unknown hook %q\nhint: choose from start, prompt, shell, edit, stop, pre-commit", args[0])
}

// replyIfAgentHook reports a usage error in the agent's format, if the command line was
// meant for an agent hook: on exit code 2 an agent would drop its prompt. It reads the
// arguments itself, because cobra v1.10 takes the word after an unknown flag for its value.
func replyIfAgentHook(ctx context.Context, args []string, cause error) bool {
	hook, words := agentHook{event: agents.Prompt}, []string{}
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		if !joined && i+1 < len(args) && slices.Contains([]string{"-C", "--directory", "--config", "--format", "--agent", "--wait"}, name) {
			i++
			value = args[i]
		}
		if name == "--agent" {
			hook.agentName = value
		} else if !strings.HasPrefix(name, "-") {
			words = append(words, name)
		}
	}
	if len(words) < 2 || words[0] != "hook" || strings.HasPrefix(words[1], "pre") || strings.Contains(words[1], "commit") {
		return false // a mistyped git hook must not let commits through
	}
	if event := agents.Event(words[1]); slices.Contains(agents.Events(), event) {
		hook.event = event
	}
	hook.reply(ctx, func(agents.Agent) (string, error) { return "", cause })
	return true
}

// agentHook is a command that always exits 0, whatever goes wrong.
type agentHook struct {
	*app
	event     agents.Event
	agentName string
	wait      time.Duration
	payload   hooks.Payload
}

func (h *agentHook) command() *cobra.Command {
	cmd := eventHelp[h.event]
	cmd.Use = string(h.event)
	cmd.Run = func(cmd *cobra.Command, args []string) {
		h.reply(cmd.Context(), func(agent agents.Agent) (string, error) {
			if len(args) > 0 {
				return "", fmt.Errorf("unexpected argument %q\nhint: name the agent with --agent", args[0])
			}
			return h.answer(cmd, agent)
		})
	}
	cmd.Flags().StringVar(&h.agentName, "agent", "", "reply in the format of `NAME`: "+strings.Join(agents.Names(), ", "))
	cmd.Flags().DurationVar(&h.wait, "wait", 0, "answer within `DURATION`, whether or not the checks have finished")
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(agents.Names(), cobra.ShellCompDirectiveNoFileComp))
	return &cmd
}

// reply prints an answer, an error or a panic in the agent's format.
func (h *agentHook) reply(ctx context.Context, answer func(agents.Agent) (string, error)) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		h.payload = hooks.ReadPayload(os.Stdin)
	}
	agent, isDuplicate, err := hooks.Caller(h.agentName, h.event)
	if isDuplicate || h.payload.Aborted {
		return
	}
	defer func() {
		if cause := recover(); cause != nil {
			printReply(hooks.ErrorReply(agent, h.event, h.payload, fmt.Errorf("a bug in verify: %v", cause)))
		}
	}()
	text := ""
	if err == nil {
		text, err = answer(agent)
	}
	switch {
	case ctx.Err() != nil: // the agent no longer listens
	case err != nil:
		printReply(hooks.ErrorReply(agent, h.event, h.payload, err))
	default:
		printReply(hooks.Reply(agent, h.event, h.payload, text))
	}
}

func printReply(reply string) {
	if reply != "" {
		signal.Ignore(syscall.SIGPIPE)
		fmt.Print(reply)
	}
}

func (h *agentHook) answer(cmd *cobra.Command, agent agents.Agent) (text string, err error) {
	call := hooks.Call{Force: h.force, Payload: h.payload, Unheard: hooks.Unheard(agent, h.event, h.payload), Repeat: hooks.MustRepeat(agent, h.payload)}
	call.Key, call.Started = hooks.Key(agent, call.Payload), time.Now()
	if cmd.Flags().Changed("wait") {
		call.Wait = &h.wait
	}
	folders := []string{h.dir}
	if !cmd.Flags().Changed("directory") {
		folders = hooks.SearchDirs(agent, call.Payload)
	}
	file, deleted, err := hooks.FindConfig(folders, h.configFile, call.Key)
	if h.event == agents.Shell || h.event == agents.Edit {
		if err != nil || proc.InsideCheck(filepath.Dir(file)) {
			return "", nil //nolint:nilerr // the other hooks say so, and not at every tool call
		}
		h.configFile = file
		return h.answerTool(cmd.Context(), call)
	}
	if deleted != "" && !proc.InsideCheck(filepath.Dir(deleted)) {
		cause := fmt.Errorf("%s is gone\nhint: restore it", deleted)
		writeErrorDotfiles(deleted, cause)
		if text, _ := call.BadConfig(h.event, deleted, cause); text != "" {
			return text, nil
		}
	}
	if err != nil || proc.InsideCheck(filepath.Dir(file)) {
		return "", err
	}
	h.configFile = file
	if text, err = h.call(cmd.Context(), call); err != nil || call.Unheard {
		hooks.Forget(filepath.Dir(file), call.Key)
	}
	return text, err
}

// answerTool answers the hooks around a tool call.
func (h *agentHook) answerTool(ctx context.Context, call hooks.Call) (text string, err error) {
	root := filepath.Dir(h.configFile)
	if h.event == agents.Shell {
		call.Shell(ctx, root)
		return "", nil
	}
	if err = h.open(&call); err == nil {
		text, err = call.Edit(ctx)
	}
	if err != nil && call.IsUntold(root, err) {
		return "", err
	}
	return text, nil
}

func (h *agentHook) call(ctx context.Context, call hooks.Call) (string, error) {
	if err := h.open(&call); err != nil {
		return call.BadConfig(h.event, h.configFile, err)
	}
	if h.event == agents.Stop {
		return call.Stop(ctx)
	}
	return call.Brief(ctx, h.event)
}

// open gives the call its project.
func (h *agentHook) open(call *hooks.Call) error {
	p, err := h.openToRun()
	if err != nil {
		return err
	}
	if len(p.Config.Checks) == 0 {
		return nothingToRun(p.Config)
	}
	p.Loader.Baseline = call.Baseline(p.Config.Root, h.event, p.Loader.Baseline)
	call.Project, call.Launch = p, func(id string) (<-chan struct{}, error) {
		return proc.Detach(p.Config.Root, "hook", "work", id, call.Key, "--config", p.Config.File)
	}
	return nil
}

// workCommand is the process that runs checks in the background.
func (a *app) workCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "work TASK CONVERSATION",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return hooks.Work(cmd.Context(), filepath.Dir(a.configFile), args[0], args[1], func() (*engine.Project, error) { return a.openToRun() })
		},
	}
}
