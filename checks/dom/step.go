package dom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/tab"
)

// Step is one item of steps. It sets one action, and With if that takes a value.
type Step struct {
	// The fields from Click to To hold a selector.
	Click    string `toml:"click" json:"click,omitempty"`
	Dblclick string `toml:"dblclick" json:"dblclick,omitempty"`
	Hover    string `toml:"hover" json:"hover,omitempty"`
	Fill     string `toml:"fill" json:"fill,omitempty"`
	Type     string `toml:"type" json:"type,omitempty"`
	Select   string `toml:"select" json:"select,omitempty"`
	Check    string `toml:"check" json:"check,omitempty"`
	Uncheck  string `toml:"uncheck" json:"uncheck,omitempty"`
	Upload   string `toml:"upload" json:"upload,omitempty"`
	Download string `toml:"download" json:"download,omitempty"`
	Drag     string `toml:"drag" json:"drag,omitempty"`
	To       string `toml:"to" json:"to,omitempty"`
	// Press is a key for the focused element, or a selector when With is the key.
	Press string `toml:"press" json:"press,omitempty"`
	// Goto is a path or a URL.
	Goto string `toml:"goto" json:"goto,omitempty" expand:"true"`
	// Wait is a selector that must become visible, or a duration.
	Wait string `toml:"wait" json:"wait,omitempty"`
	// Dialog is "accept" or "dismiss", for the next dialog.
	Dialog string `toml:"dialog" json:"dialog,omitempty"`
	// JS is a script to run.
	JS string `toml:"js" json:"js,omitempty"`
	// Expect is polled from the previous action on.
	Expect []Assertion `toml:"expect" json:"expect,omitempty"`
	With   *string     `toml:"with" json:"with,omitempty" expand:"true"`
}

// stepKinds has a row for each action of Step. A row's functions are in step_KEY.go.
var stepKinds = []stepKind{
	{key: "click", field: func(s Step) string { return s.Click }, run: runClick},
	{key: "dblclick", field: func(s Step) string { return s.Dblclick }, run: runDoubleClick},
	{key: "fill", field: func(s Step) string { return s.Fill }, run: runFill, needs: `"#name", with = "Ann"`},
	{key: "type", field: func(s Step) string { return s.Type }, run: runType, needs: `"#search", with = "tea"`},
	{key: "select", field: func(s Step) string { return s.Select }, run: runSelect, needs: `"#size", with = "M"`},
	{key: "check", field: func(s Step) string { return s.Check }, run: runCheck},
	{key: "uncheck", field: func(s Step) string { return s.Uncheck }, run: runCheck},
	{key: "hover", field: func(s Step) string { return s.Hover }, run: runHover},
	{key: "press", field: func(s Step) string { return s.Press }, run: runPress, takesWith: true, validate: validatePress},
	{key: "drag", field: func(s Step) string { return s.Drag }, run: runDrag, validate: validateDrag},
	{key: "upload", field: func(s Step) string { return s.Upload }, run: runUpload, needs: `"input[type=file]", with = "testdata/a.png"`},
	{key: "download", field: func(s Step) string { return s.Download }, run: runDownload, takesWith: true},
	{key: "dialog", field: func(s Step) string { return s.Dialog }, run: runDialog, takesWith: true, validate: validateDialog, isPassive: true},
	{key: "js", field: func(s Step) string { return s.JS }, run: runJS},
	{key: "expect", field: func(s Step) string { return strings.Repeat("…", len(s.Expect)) }, run: runExpect, isPassive: true},
	{key: "goto", field: func(s Step) string { return s.Goto }, run: runGoto, settlesItself: true},
	{key: "wait", field: func(s Step) string { return s.Wait }, run: runWait},
}

type stepKind struct {
	key           string // in checks.toml and in messages
	field         func(Step) string
	takesWith     bool
	needs         string             // an example of a selector and with, if the step cannot do without
	validate      func(action) error // optional
	run           func(context.Context, *visit, action) error
	settlesItself bool // run waits until the page is quiet
	isPassive     bool // it does nothing to the page
}

// action is a step together with its row.
type action struct {
	stepKind
	Step
	// target is the value of the row's field, usually a selector. value is With, or empty.
	target, value string
	number        int // from 1
}

func (s Step) actions() (actions []action) {
	for _, kind := range stepKinds {
		if target := kind.field(s); target != "" {
			actions = append(actions, action{stepKind: kind, Step: s, target: target, value: *cmp.Or(s.With, new(""))})
		}
	}
	return actions
}

// Validate names the first key that is wrong.
func (s Step) Validate() error {
	var all, set []string
	for _, kind := range stepKinds {
		if all = append(all, kind.key); kind.field(s) != "" {
			set = append(set, kind.key)
		}
	}
	if last := len(all) - 1; len(set) == 0 {
		return fmt.Errorf(`click: missing; write one of %s and %s, as in { click = "button" }`, strings.Join(all[:last], ", "), all[last])
	}
	switch a := s.actions()[0]; {
	case len(set) > 1:
		slices.Sort(set)
		return fmt.Errorf("%s: a step does one thing; give each its own { … }", strings.Join(set, " and "))
	case a.needs != "" && s.With == nil:
		return fmt.Errorf(`with: missing; write the value, as in { %s = %s }`, a.key, a.needs)
	case s.To != "" && s.Drag == "":
		return fmt.Errorf("to: only drag takes it, and this step is %s; drop the key", a.key)
	case !a.takesWith && a.needs == "" && s.With != nil:
		return fmt.Errorf("with: %s takes no value; drop the key", a.key)
	case a.validate != nil:
		return a.validate(a)
	}
	return nil
}

// runSteps runs the steps. After each action it waits until the page is quiet, but first lets the expect steps that follow look.
func (v *visit) runSteps(ctx context.Context) error {
	v.tab.HasPrivateCache = true
	v.tab.Follow()
	isSettled := true
	for i, step := range v.settings.Steps {
		a := step.actions()[0]
		a.number, v.step, v.inSteps = i+1, fmt.Sprintf("step %d (%s)", i+1, a.key), true
		if !a.isPassive {
			v.action, isSettled = v.step, a.settlesItself
			v.journal.BeginStep()
			if err := v.watch(ctx, a.number); err != nil {
				return err
			}
		}
		if err := a.run(ctx, v, a); errors.Is(err, tab.ErrNavigating) {
			return v.failStep("the page was replaced in the middle of the step")
		} else if err != nil {
			return err
		}
		if !a.isPassive && !isSettled {
			v.settler.expectActivity(ctx)
		}
		if !isSettled && len(v.settings.expectsAfter(a.number)) == 0 {
			if err := v.checkpoint(ctx); err != nil {
				return err
			}
			isSettled = true
		}
	}
	v.inSteps = false
	return v.watch(ctx, len(v.settings.Steps))
}

// stepMiss names the current step in a miss.
func (e *pageEnv) stepMiss(m miss) miss {
	if m.Miss != "" {
		m.Miss = e.step + ": " + m.Miss
	}
	return m
}

// failStep ends the visit because of the current step.
func (v *visit) failStep(message string) error {
	v.setMisses(v.stepMiss(miss{Miss: message}))
	return errStopped
}

// readiness is the Readiness of js/steps.js, for an element of a frame. Its Point is in the window.
type readiness struct {
	miss
	Point                  *proto.Point
	NeedsTyping, TakesMany bool
	frame                  tab.Frame
}

// prepare waits until an element is ready for a purpose of prepare in js/steps.js.
func (v *visit) prepare(ctx context.Context, purpose, selector, value string) (ready readiness, err error) {
	err = v.poll(ctx, func() ([]miss, error) {
		ready, err = v.prepareOnce(ctx, purpose, selector, value)
		return []miss{v.stepMiss(ready.miss)}, err
	})
	return ready, err
}

func (v *visit) prepareOnce(ctx context.Context, purpose, selector, value string) (ready readiness, err error) {
	frame, rest, err := v.tab.Locate(ctx, selector)
	if ready.frame = frame; err != nil {
		return ready, err
	}
	if frame.Hidden != "" {
		return readiness{miss: hiddenFrameMiss(frame)}, nil
	}
	err = frame.Call(ctx, &ready, "prepare", purpose, rest, value)
	if ready.miss = inFrame(frame, ready.miss); err != nil || ready.Point == nil {
		return ready, err
	}
	reach, err := frame.InWindow(ctx, *ready.Point, purpose)
	ready.Miss, ready.Point = reach.Miss, reach.Point
	return ready, err
}
