package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/verify/verify/internal/schedule"
)

const progressTick = 100 * time.Millisecond

// liveProgress keeps one line of a terminal's standard error current until erase is called.
func liveProgress() (progress schedule.Progress, erase func()) {
	if !isTerminal(os.Stderr) {
		return nil, func() {}
	}
	var latest atomic.Pointer[schedule.Activity]
	var drawing sync.WaitGroup
	done, started := make(chan struct{}), time.Now()
	drawing.Go(func() {
		for {
			select {
			case <-done:
				fmt.Fprint(os.Stderr, "\r"+ansi.EraseLineRight)
				return
			case <-time.After(progressTick):
				drawProgress(latest.Load(), time.Since(started))
			}
		}
	})
	return func(activity schedule.Activity) { latest.Store(&activity) }, func() {
		close(done)
		drawing.Wait()
	}
}

func drawProgress(activity *schedule.Activity, elapsed time.Duration) {
	if activity == nil {
		return
	}
	what := fmt.Sprintf("[%d/%d] %s", activity.Done, activity.Total, strings.Join(activity.Running, ", "))
	if activity.Queued {
		what = "waiting for another run of verify"
	}
	line := fmt.Sprintf("%s %s", elapsed.Truncate(time.Second), ansi.Strip(what))
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 1 {
		line = ansi.Truncate(line, width-1, "…") // a line that wraps cannot be erased
	}
	fmt.Fprint(os.Stderr, "\r"+line+ansi.EraseLineRight)
}
