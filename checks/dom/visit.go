package dom

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

const (
	defaultTimeout = 15 * time.Second
	// answerTimeout is how long a page that ran out of time gets to say why.
	answerTimeout = time.Second
	// reportTimeout bounds the reading of a page that does answer.
	reportTimeout = 10 * time.Second
)

// What ends a visit, besides its time-out.
var (
	errCrashed  = errors.New("the page crashed its tab, as one does that runs out of memory")
	errClosed   = errors.New("the page closed its own tab")
	errLooping  = errors.New("the page reloads or redirects itself in a loop")
	errTooLarge = fmt.Errorf("the page is larger than the limit of %d MiB", maxBody>>20)
	// errStopped ends a visit whose failure has been recorded.
	errStopped = errors.New("stopped")
)

// visit is one check of one page.
type visit struct {
	tab      *tab
	settings Settings
	address  *url.URL
	target   checks.Target
	app      app
	journal  *journal
	// yield lets another page load, while this one only waits.
	yield     func()
	serverLog func() string

	began   time.Time
	timeout time.Duration
	// stirred is when the page last got a reason to be busy.
	stirred time.Time
	// judged is the last document that was found sound.
	judged proto.NetworkRequestID
	// reloaded is set once the visit has reloaded the page, and neverStarted
	// once it has given up waiting for hydration.
	reloaded, neverStarted bool
	// step names the step under way or last taken, as in "step 2 (click)".
	step string

	// broken is set when the page is not the one that was wanted, so that what it
	// shows and logs is beside the point. note then gives its status.
	broken *checks.Failure
	note   string
	// misses are the step or the assertions that did not hold.
	misses []checks.Failure
	isHung bool

	files      projectFiles
	sourceMaps map[proto.RuntimeScriptID]sourceMap
}

func newVisit(t *tab, s Settings, address *url.URL, target checks.Target, yield func()) *visit {
	v := &visit{
		tab: t, settings: s, address: address, target: target, app: app{address}, yield: yield,
		timeout: web.Timeout(s.Timeout, defaultTimeout, target),
		files:   projectFiles{root: target.Root, server: target.Dir}, sourceMaps: map[proto.RuntimeScriptID]sourceMap{},
	}
	v.journal = &journal{
		settings: s, frame: t.frame, app: v.app,
		traffic: newTraffic(), scripts: map[string][]*proto.DebuggerScriptParsed{},
	}
	return v
}

func (v *visit) run(ctx context.Context, then epilogue) checks.Result {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	defer context.AfterFunc(v.tab.connection.alive, func() { abort(errBrowserGone) })()
	v.journal.abort = abort
	v.tab.listen(v.journal.hear)
	defer v.tab.listen(nil)
	if v.target.Log != nil {
		v.serverLog = v.target.Log.Follow()
	}
	v.began = time.Now()
	defer time.AfterFunc(v.loadingTime(), v.yield).Stop()

	err := v.perform(ctx)
	reading, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	result := v.conclude(reading, err)
	if then != nil && !v.isHung && v.hasPage() && result.Status != checks.Error {
		if err := then(reading, v, &result); err != nil {
			return unable(err)
		}
	}
	return result
}

// loadingTime is how long a page that is slow to come keeps the next one back.
func (v *visit) loadingTime() time.Duration {
	if v.target.Compiles {
		return v.timeout / 4 // more pages at once would slow the compiler further
	}
	return min(v.timeout/4, 2*time.Second)
}

// perform does all that has to happen within the time-out.
func (v *visit) perform(ctx context.Context) error {
	timed, cancel := context.WithTimeout(ctx, v.timeout)
	defer cancel()
	if err := v.open(timed); err != nil {
		return err
	}
	// The allowance for compiling is not one for assertions that will never hold.
	if v.settings.Timeout == 0 {
		timed, cancel = context.WithTimeout(timed, defaultTimeout)
		defer cancel()
	}
	for i, step := range v.settings.Steps {
		v.step = fmt.Sprintf("step %d (%s)", i+1, step.actions()[0])
		if err := v.take(timed, step); err != nil {
			return err
		}
	}
	if err := v.expect(timed, v.settings.Expect); err != nil {
		return err
	}
	if err := v.confirm(timed); err != nil {
		return err
	}
	deadline, _ := timed.Deadline()
	return v.confirmAfterAnswers(ctx, deadline)
}

// confirm judges the page that the steps have left, once it is quiet.
func (v *visit) confirm(ctx context.Context) error {
	if err := v.settle(ctx, lastTimers); err != nil {
		return err
	}
	// What must not show may just not have come yet.
	if err := v.expect(ctx, slices.DeleteFunc(slices.Clone(v.settings.Expect), Assertion.wantsSomething)); err != nil {
		return err
	}
	if err := v.judgeDocument(ctx); err != nil || len(v.settings.Steps) > 0 {
		return err
	}
	return v.judgeRedirect()
}

// confirmAfterAnswers judges the page again after each slow answer of the app's.
// One that does not come by the deadline is no failure, since it may be a long poll.
func (v *visit) confirmAfterAnswers(ctx context.Context, deadline time.Time) error {
	// An answer at the last moment still gets the time to take effect.
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(quietLimit))
	defer cancel()
	for owed := v.journal.owed(true); ; owed = v.journal.owed(false) {
		ended, slow := v.awaitAnswers(ctx, owed, deadline)
		if !ended {
			return nil
		}
		if slow {
			v.stirred = time.Now()
		}
		if err := v.confirm(ctx); err != nil || !slow {
			return err
		}
	}
}

// open loads the page, up to where a visitor could use it.
func (v *visit) open(ctx context.Context) error {
	if err := v.navigate(ctx, v.address); err != nil {
		return err
	}
	if err := v.awaitContent(ctx); err != nil {
		return err
	}
	return v.judgeRedirect()
}

// checkpoint waits for the page to be quiet, and ends the visit if it is broken.
func (v *visit) checkpoint(ctx context.Context) error {
	if err := v.settle(ctx, shortTimers); err != nil {
		return err
	}
	if err := v.judgeDocument(ctx); err != nil {
		return err
	}
	v.traceFaults(ctx)
	return nil
}

// leftTabSound reports whether another check may have the tab. Nothing makes
// a browser forget the password of a URL.
func (v *visit) leftTabSound() bool {
	return !v.isHung && v.address.User == nil && len(v.journal.state().popups) == 0 && !v.tab.connection.isLost()
}
