//go:build e2e

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/verify/verify/e2e/rig"
)

func exists(r *rig.Rig, name string) bool {
	_, err := os.Stat(filepath.Join(r.Dir, name))
	return err == nil
}

func TestToolHooksChangeNoPermission(t *testing.T) {
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		setUp(r, oldFinding, agent)
		approving := r.Argv
		for _, hooks := range []string{"installed", "missing"} {
			if hooks == "missing" {
				loseVerify(r)
			}
			r.Argv = approving
			r.Play([]rig.Step{rig.Shell("sh -c '. /dev/null; touch approved-" + hooks + "; echo $((6000 + 789))'")})
			requests := r.Prompt("run it")
			wantRequests(t, requests, 2)
			wantContains(t, requests[1], "6789")
			wantCount(t, requests[1], "no-such-program", 0)

			r.WithholdApproval()
			r.Play([]rig.Step{rig.Shell("touch unapproved-" + hooks)})
			requests = r.Prompt("run it")
			if ran := strings.Contains(requests[0].Text, oldMessage); ran != (hooks == "installed") {
				t.Errorf("with verify %s, hooks ran = %t", hooks, ran)
			}
			if agent != "opencode" { // which ends the run at a refusal
				wantContains(t, requests[len(requests)-1], "touch unapproved")
			}
			if !exists(r, "approved-"+hooks) || exists(r, "unapproved-"+hooks) {
				t.Errorf("with verify %s, the wrong commands ran:\n%s", hooks, r.Run("", "ls"))
			}
		}
	})
}
