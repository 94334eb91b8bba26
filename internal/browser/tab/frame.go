package tab

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/chrome"
)

// Frame is a window's top frame, or one that a selector has entered.
type Frame struct {
	// Path is the part of the selector that leads here, such as "iframe#pay". It is empty for a top frame.
	Path string
	// Hidden says why a user cannot see the frame, or is empty.
	Hidden string

	tab *Tab
	scriptContext
	parent *Frame
	owner  frameOwner
}

// scriptContext is where a frame's scripts run.
type scriptContext struct {
	target  *target
	context string // the unique id, or empty for the target's top frame
}

// frameOwner is the FrameOwner of js/frames.js: an iframe element in the parent frame.
type frameOwner struct {
	Path   string `json:"path"`
	Index  int    `json:"index"`
	Hidden string `json:"hidden"`
}

func onScriptContext(e proto.RuntimeExecutionContextCreated, from *target) {
	if e.Context != nil && e.Context.AuxData["isDefault"].Bool() {
		from.contexts[proto.PageFrameID(e.Context.AuxData["frameId"].Str())] = e.Context.UniqueID
	}
}

// contextOf finds a frame in a process of its own, or else in its parent's, which may still report its first document.
func (t *Tab) contextOf(frame proto.PageFrameID, parent *target) (found scriptContext, ok bool) {
	for _, own := range t.targets {
		if own.frame == frame {
			return scriptContext{target: own}, true
		}
	}
	id, ok := parent.contexts[frame]
	return scriptContext{parent, id}, ok
}

// Top returns the top frame of the current window.
func (t *Tab) Top() Frame {
	return Frame{tab: t, scriptContext: scriptContext{target: t.current.Load()}}
}

// OtherFrames returns the frames, besides Top, whose scripts may affect a check: those that selectors
// have entered, and the top frames of the windows behind the current one.
func (t *Tab) OtherFrames() (frames []Frame) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, window := range t.followed[:len(t.followed)-1] {
		frames = append(frames, Frame{tab: t, scriptContext: scriptContext{target: window}})
	}
	for id, frame := range t.entered {
		if found, ok := t.contextOf(id, frame.parent.target); ok {
			frame.scriptContext = found
			frames = append(frames, frame)
		}
	}
	return frames
}

// Locate enters the frames that a selector names before each >>, and returns the last with the rest of the selector.
// If a frame is missing, that rest starts with its name, and so matches nothing.
func (t *Tab) Locate(ctx context.Context, selector string) (frame Frame, rest string, err error) {
	return t.Top().locate(ctx, selector)
}

func (f Frame) locate(ctx context.Context, selector string) (frame Frame, rest string, err error) {
	var found struct {
		Owners []frameOwner
		Rest   string
	}
	if strings.Contains(selector, ">>") {
		err = f.Call(ctx, &found, "framesIn", selector)
	}
	if err != nil || len(found.Owners) == 0 {
		return f, selector, err
	}
	// Of several frames, take the first that has a match, or else the first.
	for _, owner := range slices.Concat(found.Owners, found.Owners[:1]) {
		if frame, err = f.enter(ctx, owner); err == nil {
			frame, rest, err = frame.locate(ctx, found.Rest)
		}
		hasMatch := len(found.Owners) == 1
		if !hasMatch && err == nil {
			err = frame.Call(ctx, &hasMatch, "matches", rest)
		}
		if hasMatch {
			break
		}
	}
	return frame, rest, err
}

func (f Frame) enter(ctx context.Context, owner frameOwner) (Frame, error) {
	object, err := f.element(ctx, "ownerElement", owner)
	if err != nil {
		return f, err
	}
	described, err := proto.DOMDescribeNode{ObjectID: object}.Call(f.client(ctx))
	if chrome.IsProtocolError(err) {
		return f, ErrNavigating
	} else if err != nil {
		return f, err
	}
	t, id := f.tab, described.Node.FrameID
	child := Frame{Path: strings.TrimPrefix(f.Path+" >> "+owner.Path, " >> "), Hidden: cmp.Or(f.Hidden, owner.Hidden), tab: t, parent: &f, owner: owner}
	t.mu.Lock()
	defer t.mu.Unlock()
	hasLoaded := false
	if child.scriptContext, hasLoaded = t.contextOf(id, f.target); !hasLoaded {
		return f, ErrNavigating
	}
	t.entered[id], t.isSpent = child, true // a cross-site frame's storage is partitioned
	return child, nil
}

func (f Frame) client(ctx context.Context) proto.Client {
	return f.tab.Conn.Client(ctx, f.target.session)
}

// Reach is the Readiness of js/steps.js, as far as the mouse is concerned.
type Reach struct {
	Miss  string
	Point *proto.Point
}

// InWindow turns a point of the frame into one of its window, or says what keeps the mouse from there.
// purpose is as for prepare in js/steps.js.
func (f Frame) InWindow(ctx context.Context, point proto.Point, purpose string) (Reach, error) {
	if f.parent == nil {
		return Reach{Point: &point}, nil
	}
	var reach Reach
	if err := f.parent.Call(ctx, &reach, "reachThrough", f.owner, point, purpose); err != nil || reach.Point == nil {
		return reach, err
	}
	return f.parent.InWindow(ctx, *reach.Point, purpose)
}

// ClickMissed reports whether the last click was blocked because it hit something else, in this frame or one around it.
func (f Frame) ClickMissed(ctx context.Context) (missed bool) {
	_ = f.Call(ctx, &missed, "clickMissed") // fails if the click led to another page
	return f.parent != nil && f.parent.ClickMissed(ctx) || missed
}
