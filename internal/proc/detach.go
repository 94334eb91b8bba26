package proc

import (
	"os"
	"os/exec"
	"sync"
)

// starting is held while a child would inherit a mark from this process.
var starting sync.Mutex

func startUnmarked(cmd *exec.Cmd) error {
	starting.Lock()
	defer starting.Unlock()
	return cmd.Start()
}

// Detach runs this program again, in a session of its own and with no input or
// output, so that it outlives its caller and holds up no reader of the caller's.
func Detach(dir string, args ...string) (done <-chan struct{}, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.SysProcAttr = dir, ownSession()
	if err := startUnmarked(cmd); err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its results speak for it
		close(exited)
	}()
	return exited, nil
}
