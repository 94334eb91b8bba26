//go:build unix

package kinds

import (
	"slices"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/services"
	"github.com/verify/verify/internal/testenv"
)

// The checks that need a command must know its secrets before they print them.
func TestTheEnvFileThatANeededCommandWritesIsRead(t *testing.T) {
	const secret = "qv7Lm2Xr9Tz4Kp8W"
	p := testenv.NewProject(t, map[string]string{"template": "API_TOKEN=" + secret + "\n"})
	pool := services.NewPool(services.Options{Root: p.Root, ReadSecrets: func() *redact.Project { return redact.NewProject(p.Root, nil) }})
	defer pool.Close()
	call := Call{Kind: checks.Lint, Settings: &command.Settings{Run: "cp template .env"}, Target: pool.Target(checks.Session{}), IsNeeded: true}
	output := Of(checks.Lint).Run(t.Context(), pool, call)
	if known := pool.Secrets.Known(); output.Result.Status != checks.Pass || slices.Contains(call.Target.Secrets, secret) || !slices.Contains(known, secret) {
		t.Errorf("got %+v; the secret is known: %v", output.Result, slices.Contains(known, secret))
	}
}
