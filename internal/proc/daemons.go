package proc

import "sync"

// runs counts the running commands. The daemons of finished commands live until that count is zero,
// because another command may use them: two Bazel commands share one server.
var runs struct {
	sync.Mutex
	active   int
	finished []tree
}

// KeepDaemons keeps commands' daemons alive until end is called, such as a database that a later check needs.
func KeepDaemons() (end func()) {
	runs.Lock()
	defer runs.Unlock()
	runs.active++
	return endRun
}

// addFinished records a finished command, whose daemons the last endRun ends.
func addFinished(t tree) {
	runs.Lock()
	defer runs.Unlock()
	runs.finished = append(runs.finished, t.withoutLeader())
}

func endRun() {
	runs.Lock()
	defer runs.Unlock()
	if runs.active--; runs.active > 0 {
		return
	}
	endAll(runs.finished, gracePeriod)
	for _, t := range runs.finished {
		t.release()
	}
	runs.finished = nil
}
