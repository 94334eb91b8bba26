package proc

import (
	"os"
	"os/exec"
	"sync"
)

// startLock serialises starts on Linux, where startMarked changes a limit that any new child would inherit.
var startLock sync.Mutex

func startUnmarked(cmd *exec.Cmd) error {
	startLock.Lock()
	defer startLock.Unlock()
	return cmd.Start()
}

// Detach starts this program again in its own session, with no stdin or output. It therefore outlives
// the caller, and does not keep the caller's pipes open.
func Detach(dir string, args ...string) (done <-chan struct{}, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd, err := startDetached(func() *exec.Cmd {
		cmd := exec.Command(self, args...)
		cmd.Dir = dir
		return cmd
	})
	if err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the caller reads the stored results instead
		close(exited)
	}()
	return exited, nil
}
