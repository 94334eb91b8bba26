package agents

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestEveryRowIsComplete(t *testing.T) {
	for _, a := range All() {
		if a.HookFile == "" || a.ReadSetup == nil || a.SkillDir == "" || len(a.MarkerFiles) == 0 {
			t.Errorf("%s lacks a field that every agent needs", a.Name)
		}
		if a.Plugin != "" {
			if !strings.HasPrefix(a.Plugin, "// Written by `verify install "+a.Name+"`") || !strings.Contains(a.Plugin, `["verify"]`) {
				t.Errorf("%s: the plugin lacks install's first line or placeholder", a.Name)
			}
		} else if len(a.Events()) == 0 || a.TimeUnit == 0 || a.ContextReply == nil || a.StopReply == nil || !json.Valid(fmt.Appendf(nil, a.Entry, `"cmd"`, 1)) {
			t.Errorf("%s lacks a field that command hooks need", a.Name)
		}
		if (a.ShellTool == "") != (a.EventNames[Shell] == nil) {
			t.Errorf("%s: the shell hook needs both an event and a matcher", a.Name)
		}
		if _, err := Find(a.RunsHooksOf); a.RunsHooksOf != "" && (err != nil || a.HookRootVar == "") {
			t.Errorf("%s: RunsHooksOf needs an agent's name and HookRootVar", a.Name)
		}
	}
}
