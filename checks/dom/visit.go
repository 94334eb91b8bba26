package dom

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/events"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
)

const (
	defaultTimeout = 15 * time.Second
	// reportTimeout limits the inspection of the page after the steps and assertions.
	reportTimeout = 10 * time.Second
)

// errStopped ends a visit whose failure is already in its outcome.
var errStopped = errors.New("stopped")

// pageEnv is what the parts of a visit share.
type pageEnv struct {
	settings Settings
	address  *url.URL
	target   checks.Target
	app      urls.App
	tab      *tab.Tab
	journal  *events.Journal
	yield    func() // lets another page load while this one waits
	stubs    *stubServer
	step     string // the current or last step, as in "step 2 (click)"
	action   string // the last step that did something to the page
}

// outcome is what a visit has found, apart from the journal's faults.
type outcome struct {
	// pageFailure is set if the wanted page did not load, with its HTTP status in statusNote if it has one.
	pageFailure *checks.Failure
	statusNote  string
	misses      []checks.Failure // the step or the assertions that failed
	stepHints   []string         // what was odd about steps that did not fail
	isHung      bool
	// inSteps is set from the first step until the last has succeeded.
	inSteps bool
}

// visit is one check of one page.
type visit struct {
	*pageEnv
	outcome
	settler settler
	tracer  *tracer

	began   time.Time
	timeout time.Duration
	checked map[proto.NetworkRequestID]bool // the documents that checkDocument has seen

	downloadDir  string
	stopWatching func() // set while new documents watch for expect steps
	holdsMouse   bool
}

// newVisit takes a tab for a visit.
func (b *Browser) newVisit(ctx context.Context, s Settings, address *url.URL, target checks.Target, yield func()) (*visit, error) {
	env := &pageEnv{settings: s, address: address, target: target, app: urls.App{Home: address}, yield: yield}
	env.stubs = &stubServer{stubs: s.Stubs, app: env.app, baseURL: target.BaseURL, uses: make([]stubUse, len(s.Stubs))}
	options, session := tabOptions(s, target, env.stubs)
	t, err := b.takeTab(ctx, s, session, options)
	if err != nil {
		return nil, err
	}
	env.tab, env.journal = t, events.New(events.Options{
		Frame: t.Frame, Window: t.Window, App: env.app, Allow: s.Allow, Ignore: s.Ignore,
		IsStubbed: env.stubs.isStubbed, AcceptsCertificate: options.AcceptsCertificate,
	})
	return &visit{
		pageEnv: env, settler: settler{pageEnv: env}, tracer: newTracer(env), checked: map[proto.NetworkRequestID]bool{},
		began: time.Now(), timeout: web.Timeout(s.Timeout, defaultTimeout, target),
	}, nil
}

// run checks the page, and fills in page.
func (v *visit) run(ctx context.Context, wants Wants, page *Page) {
	ctx, v.journal.Abort = context.WithCancelCause(ctx)
	defer v.journal.Abort(nil)
	defer context.AfterFunc(v.tab.Conn.Alive, func() { v.journal.Abort(chrome.ErrGone) })()
	v.tab.Listen(v.journal.Handle)
	defer v.tab.Listen(nil)
	defer v.endWatch()
	defer time.AfterFunc(v.loadingTime(), v.yield).Stop()

	err := v.perform(ctx)
	if page.Result = v.conclude(ctx, err); v.isHung || !v.hasPage() || page.Result.Status == checks.Error {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	v.describe(ctx, wants, page)
	passed := page.Result.Status == checks.Pass
	if !passed || wants.Session || wants.Outline || len(page.Result.Warnings) > 0 {
		page.Secrets = v.tab.Secrets(ctx)
	}
	if passed && wants.Session {
		var lost []string
		if page.Session, lost, err = v.tab.Session(ctx); err != nil {
			page.Result = checks.ErrorResult(err.Error())
		} else if len(lost) > 0 {
			page.Result.Warnings = append(page.Result.Warnings, v.clean("the login does not carry all of IndexedDB's "+strings.Join(lost, "; ")))
		}
		page.Secrets = append(page.Secrets, redact.SecretsInSession(page.Session)...)
	}
}

// loadingTime is how long a slow page keeps its loading slot.
func (v *visit) loadingTime() time.Duration {
	if v.target.Compiles {
		return v.timeout / 4 // more pages at once would slow the compiler further
	}
	return min(v.timeout/4, 2*time.Second)
}

// perform loads the page, runs the steps and polls the assertions, within the timeout.
func (v *visit) perform(ctx context.Context) error {
	timed, cancel := context.WithTimeout(ctx, v.timeout)
	defer cancel()
	if err := v.open(timed); err != nil {
		return err
	}
	// The longer timeout for a compiling server applies only to loading.
	if v.settings.Timeout == 0 {
		timed, cancel = context.WithTimeout(timed, defaultTimeout)
		defer cancel()
	}
	if len(v.settings.Steps) > 0 {
		removeDownloads, err := v.allowDownloads(timed)
		if err != nil {
			return err
		}
		defer removeDownloads()
		if err := v.runSteps(timed); err != nil {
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
	if err := v.confirmAfterResponses(ctx, deadline); err != nil {
		return err
	}
	if v.setMisses(v.unusedMisses()...); len(v.misses) > 0 {
		return errStopped
	}
	return nil
}

// unusedMisses names the stubs and dialog steps that nothing has used.
func (e *pageEnv) unusedMisses() []miss {
	return append(e.stubs.misses(), e.dialogMisses()...)
}

// open loads the page, and waits until a user could use it.
func (v *visit) open(ctx context.Context) error {
	if err := v.watch(ctx, 0); err != nil {
		return err
	}
	if err := v.navigate(ctx, v.address); err != nil {
		return err
	}
	filledLate, err := v.settler.awaitContent(ctx)
	if filledLate {
		err = v.checkpoint(ctx)
	}
	if err != nil {
		return err
	}
	return v.checkRedirect()
}

// checkpoint waits until the page is quiet, and stops the visit on an error page.
func (v *visit) checkpoint(ctx context.Context) error {
	if err := v.settler.settle(ctx, shortTimers); err != nil {
		return err
	}
	if err := v.checkDocument(ctx); err != nil {
		return err
	}
	v.tracer.traceFaults(ctx)
	return nil
}

// confirm checks the final page again once it is quiet.
func (v *visit) confirm(ctx context.Context) error {
	if err := v.settler.settle(ctx, longTimers); err != nil {
		return err
	}
	// Repeat the negative assertions, because the element may appear late.
	if err := v.expect(ctx, slices.DeleteFunc(slices.Clone(v.settings.Expect), Assertion.isPositive)); err != nil {
		return err
	}
	if err := v.checkDocument(ctx); err != nil || len(v.settings.Steps) > 0 {
		return err
	}
	return v.checkRedirect()
}

// confirmAfterResponses repeats confirm after each slow response from the app.
// A request still open at the deadline is no failure, because it may be a long poll.
func (v *visit) confirmAfterResponses(ctx context.Context, deadline time.Time) error {
	// A response at the last moment still gets time to take effect.
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(maxSettle))
	defer cancel()
	for pending := v.journal.Pending(true); ; pending = v.journal.Pending(false) {
		anyEnded, anySlow := v.settler.awaitResponses(ctx, pending, deadline)
		if !anyEnded {
			return nil
		}
		if err := v.confirm(ctx); err != nil || !anySlow {
			return err
		}
	}
}

// isTabReusable is false after a URL with a password, because Chromium cannot be made to forget it.
func (v *visit) isTabReusable() bool {
	return !v.isHung && v.address.User == nil && !v.holdsMouse && !v.tab.Conn.IsLost()
}
