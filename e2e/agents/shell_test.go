//go:build e2e

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/verify/verify/e2e/rig"
	"github.com/verify/verify/internal/testenv"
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
			r.Play([]rig.Step{rig.Shell("touch approved-" + hooks + "; expr 6000 + 789")})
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

// holdPort is a suite whose first run after the edit keeps a port until it is ended.
const holdPort = `const fs = require("node:fs");
if (fs.readFileSync("mode.txt", "utf8").includes("slow") && !fs.existsSync("holder.pid")) {
  require("node:net").createServer().listen(%s, "127.0.0.1", () => fs.writeFileSync("holder.pid", String(process.pid)));
  setTimeout(() => process.exit(1), 120000);
}
`

const tryPort = `require("node:net").createServer().listen(%s, "127.0.0.1", () => {
  console.log("the port was free");
  process.exit();
});
`

func TestTheAgentsCommandGetsThePortOfABackgroundRun(t *testing.T) {
	eachAgent(t, rig.Agents, func(t *testing.T, r *rig.Rig, agent string) {
		port := testenv.FreePort()
		r.Write(map[string]string{
			"checks.toml": "hooks.wait = \"30s\"\n[[tests]]\nrun = \"node hold.js\"\ninputs = [\"mode.txt\"]\n",
			"mode.txt":    "fast\n", "hold.js": fmt.Sprintf(holdPort, port), "try.js": fmt.Sprintf(tryPort, port),
		})
		r.Run("", "verify", "install", agent)
		r.Play([]rig.Step{
			r.Read("mode.txt"), r.Edit("mode.txt", "fast", "slow"), waitUntil("test -s holder.pid"),
			rig.Shell("ls | grep -q mode && xargs ps -o args= -p <holder.pid | tr a-z A-Z"),
			rig.Shell("node try.js"),
		})
		requests := r.Prompt("change something")
		wantRequests(t, requests, 6)
		wantContains(t, requests[4], "NODE HOLD.JS") // looking around has left it running
		wantContains(t, requests[5], "the port was free")
		wantCount(t, requests[5], "## Test Verification", 1) // the run that was ended is no failure
	})
}
