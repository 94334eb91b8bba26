//go:build unix

package engine

import (
	"context"
	"errors"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

// slowToStop leaves a daemon behind that notes SIGTERM, and ends when the test opens the gate.
const slowToStop = `tests = [{ run = '''
setsid sh -c 'trap "echo yes >stopping" TERM; : >up; until [ -e gate ]; do sleep 0.01; done' >/dev/null 2>&1 &
until [ -e up ]; do sleep 0.01; done''' }]`

func TestAnInterruptWhileThePoolClosesIsReported(t *testing.T) {
	testenv.Need(t, "setsid")
	// Not parallel: daemons are ended by the last pool of the process that closes.
	f := fixture{testenv.NewProject(t, map[string]string{"app/checks.toml": slowToStop}), t}
	cfg := f.open("v1").Config
	ctx, interrupt := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() {
		_, err := Once(ctx, cfg, nil)
		done <- err
	}()
	testenv.Eventually(t, "the daemon is told to stop", func() bool { return f.Read("app/stopping") != "" })
	interrupt()
	f.Write("app/gate", "")
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the interrupt", err)
	}
}
