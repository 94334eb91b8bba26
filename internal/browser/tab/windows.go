package tab

import (
	"cmp"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/chrome"
)

// target is a window, a frame in a process of its own, or a worker. Each has a DevTools session.
type target struct {
	session    proto.TargetSessionID
	frame      proto.PageFrameID
	parent     *target // of a frame
	window     *target // the one that holds it, or itself
	stopEvents func()
	// contexts holds the unique id of each frame's script context.
	contexts map[proto.PageFrameID]string
	// isReported is set if the listener gets its events.
	isReported bool
	// hasNavigated is set once a window has loaded a page, and isLeaving once a script or link has asked for one.
	hasNavigated, isLeaving bool
}

func isWithin(inner, outer *target) bool {
	return inner != nil && (inner == outer || isWithin(inner.parent, outer))
}

// windows is what a tab knows of its windows and frames.
type windows struct {
	targets map[proto.TargetSessionID]*target
	// followed holds the first window, then the open ones that steps opened. The last is the current one.
	followed []*target
	// empty holds the windows that steps opened, until they load a page. A link to a download never loads one.
	empty []*target
	// blankWindows counts the calls of window.open() without a URL, whose windows have yet to be followed.
	blankWindows int
	isFollowing  bool
	// entered holds the frames that selectors have entered.
	entered map[proto.PageFrameID]Frame
	isSpent bool
}

// maxPostData is the size of the largest request body that events include.
const maxPostData = 16 << 10

// frameSetup makes a new target run the page script and report its frames.
func frameSetup() []proto.Request {
	return []proto.Request{
		proto.PageEnable{}, proto.RuntimeEnable{}, proto.PageAddScriptToEvaluateOnNewDocument{Source: pageScript()},
		// Chromium 156 pauses a page's workers even if a filter leaves them out.
		proto.TargetSetAutoAttach{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: true},
		proto.PageSetInterceptFileChooserDialog{Enabled: true},
	}
}

// faultSetup makes a new target report what goes wrong in it.
func faultSetup() []proto.Request {
	return []proto.Request{
		proto.LogEnable{}, proto.NetworkEnable{MaxTotalBufferSize: new(2 * MaxBody), MaxResourceBufferSize: new(MaxBody), MaxPostDataSize: new(maxPostData)},
	}
}

func windowSetup() []proto.Request {
	// Without focus emulation, a background tab gets no animation frames and no focus events.
	return append(slices.Concat(frameSetup(), faultSetup()), proto.InspectorEnable{}, proto.EmulationSetFocusEmulationEnabled{Enabled: true})
}

// attach sets up a new target, which is paused until then. parent is nil if the browser itself has reported it.
func (t *Tab) attach(e proto.TargetAttachedToTarget, parent *target) {
	isWorker := e.TargetInfo.Type != "page" && e.TargetInfo.Type != "iframe"
	if isWorker && (parent != nil || !t.options.intercepts()) { // the page intercepts its own workers' requests
		t.Conn.Release(cmp.Or(parent, new(target)).session, e.SessionID)
		return
	}
	added := &target{session: e.SessionID, frame: proto.PageFrameID(e.TargetInfo.TargetID), contexts: map[proto.PageFrameID]string{}}
	if added.window = added; parent != nil {
		added.parent, added.window = parent, parent.window
	}
	t.targets[added.session] = added
	added.stopEvents = t.Conn.Listen(added.session, func(event chrome.Event) { t.handle(event, added) })
	var setup []proto.Request
	switch {
	case len(t.followed) == 0:
		added.isReported = true
		t.follow(added)
		t.opened <- added
		return
	case isWorker:
		t.isSpent = true
	case parent != nil:
		if setup, added.isReported = frameSetup(), parent.isReported && t.options.EntersFrames; added.isReported {
			setup = append(setup, faultSetup()...)
		}
	default:
		// A browser blocks the windows that a page opens unasked, so they are not judged.
		if t.isSpent, added.isReported = true, t.isFollowing; t.isFollowing {
			t.empty = append(t.empty, added)
			t.followBlankWindows()
		}
		setup = slices.Concat(windowSetup(), t.size.emulation(), t.options.certificateSetup())
	}
	t.Conn.Post(added.session, append(append(setup, t.options.requestSetup()...), proto.RuntimeRunIfWaitingForDebugger{})...)
}

// detach forgets a target that has closed, and returns it. It returns nil for another tab's.
func (t *Tab) detach(session proto.TargetSessionID) *target {
	closed := t.targets[session]
	if closed == nil {
		return nil
	}
	for id, other := range t.targets {
		if isWithin(other, closed) {
			other.stopEvents()
			delete(t.targets, id)
		}
	}
	isClosed := func(window *target) bool { return window == closed }
	t.empty, t.followed = slices.DeleteFunc(t.empty, isClosed), append(t.followed[:1], slices.DeleteFunc(t.followed[1:], isClosed)...)
	t.current.Store(t.followed[len(t.followed)-1])
	return closed
}

// Follow makes each window that opens from now on the current one, until it closes.
func (t *Tab) Follow() {
	t.locked(func() { t.isFollowing = true })
}

// Window returns the top frame's id of the current window. A listener may call it.
func (t *Tab) Window() proto.PageFrameID {
	return t.current.Load().frame
}

func (t *Tab) follow(window *target) {
	t.followed, t.empty = append(t.followed, window), slices.DeleteFunc(t.empty, func(other *target) bool { return other == window })
	t.current.Store(window)
}

func (t *Tab) returnToFirstWindow() {
	t.isFollowing, t.followed, t.empty = false, t.followed[:1], nil
	t.current.Store(t.followed[0])
}

func (t *Tab) onWindowNavigated(window *target) {
	if window.hasNavigated = true; slices.Contains(t.empty, window) {
		t.follow(window)
	}
}

func (t *Tab) onWindowOpen(e proto.PageWindowOpen) {
	if t.isFollowing && isBlank(e.URL) {
		t.blankWindows++
		t.followBlankWindows()
	}
}

func isBlank(address string) bool {
	return address == "" || address == "about:blank"
}

// followBlankWindows follows a window that its opener fills by script. The window and the news of the call come in either order.
func (t *Tab) followBlankWindows() {
	for ; t.blankWindows > 0 && len(t.empty) > 0; t.blankWindows-- {
		t.follow(t.empty[len(t.empty)-1])
	}
}
