package proc

import "sync"

// runs holds back the end of a finished command's daemons while another command
// runs, since that one may be using them, as two Bazel commands use one server.
var runs struct {
	sync.Mutex
	active   int
	finished []tree
}

// SpareDaemons lets the daemons of commands live until end is called, as a database that a later check needs.
func SpareDaemons() (end func()) {
	runs.Lock()
	defer runs.Unlock()
	runs.active++
	return endRun
}

// keepDaemons has the tree ended by the last endRun.
func keepDaemons(t tree) {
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
	endAll(runs.finished, grace)
	for _, t := range runs.finished {
		t.release()
	}
	runs.finished = nil
}
