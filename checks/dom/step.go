package dom

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

// Step is one item of steps. It sets one action, and With if that takes a value.
type Step struct {
	// Click, Hover, Fill, Select, Check and Uncheck hold a selector.
	Click   string `toml:"click" json:"click,omitempty"`
	Hover   string `toml:"hover" json:"hover,omitempty"`
	Fill    string `toml:"fill" json:"fill,omitempty"`
	Select  string `toml:"select" json:"select,omitempty"`
	Check   string `toml:"check" json:"check,omitempty"`
	Uncheck string `toml:"uncheck" json:"uncheck,omitempty"`
	// Press is a key for the focused element, or a selector when With is the key.
	Press string `toml:"press" json:"press,omitempty"`
	// Goto is a path or a URL.
	Goto string `toml:"goto" json:"goto,omitempty" expand:"true"`
	// Wait is a selector that must become visible, or a duration.
	Wait string  `toml:"wait" json:"wait,omitempty"`
	With *string `toml:"with" json:"with,omitempty" expand:"true"`
}

// stepKinds has a row for each action of Step. A row's functions are in step_KEY.go.
var stepKinds = []stepKind{
	{key: "click", field: func(s Step) string { return s.Click }, run: runClick},
	{key: "fill", field: func(s Step) string { return s.Fill }, run: runFill, takesWith: true, needsWith: true},
	{key: "select", field: func(s Step) string { return s.Select }, run: runSelect, takesWith: true, needsWith: true},
	{key: "check", field: func(s Step) string { return s.Check }, run: runCheck},
	{key: "uncheck", field: func(s Step) string { return s.Uncheck }, run: runCheck},
	{key: "hover", field: func(s Step) string { return s.Hover }, run: runHover},
	{key: "press", field: func(s Step) string { return s.Press }, run: runPress, takesWith: true, validate: validatePress},
	{key: "goto", field: func(s Step) string { return s.Goto }, run: runGoto, settlesItself: true},
	{key: "wait", field: func(s Step) string { return s.Wait }, run: runWait},
}

type stepKind struct {
	key                  string // in checks.toml and in messages
	field                func(Step) string
	takesWith, needsWith bool
	validate             func(action) error // optional
	run                  func(context.Context, *visit, action) error
	settlesItself        bool // run waits until the page is quiet
}

// action is a step together with its row.
type action struct {
	stepKind
	Step
	// target is the value of the row's field, usually a selector. value is With, or empty.
	target, value string
}

func (s Step) actions() (actions []action) {
	for _, kind := range stepKinds {
		if target := kind.field(s); target != "" {
			actions = append(actions, action{kind, s, target, *cmp.Or(s.With, new(""))})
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
	case a.needsWith && s.With == nil:
		return fmt.Errorf(`with: missing; write the value, as in { %s = "#size", with = "M" }`, a.key)
	case !a.takesWith && s.With != nil:
		return fmt.Errorf("with: %s takes no value; drop the key", a.key)
	case a.validate != nil:
		return a.validate(a)
	}
	return nil
}

// runStep runs a step, and waits until the page is quiet again.
func (v *visit) runStep(ctx context.Context, number int, a action) error {
	v.step, v.tab.HasPrivateCache = fmt.Sprintf("step %d (%s)", number, a.key), true
	v.journal.BeginStep()
	if err := a.run(ctx, v, a); err != nil || a.settlesItself {
		return err
	}
	v.settler.expectActivity(ctx)
	return v.checkpoint(ctx)
}

// readiness is the Readiness of js/steps.js.
type readiness struct {
	miss
	Point       *proto.Point
	NeedsTyping bool
}

// pollStep calls a function of the page script, usually prepare, until that reports no miss.
func (v *visit) pollStep(ctx context.Context, function string, args ...any) (ready readiness, err error) {
	err = v.poll(ctx, func() ([]miss, error) {
		ready = readiness{}
		err := v.tab.Call(ctx, &ready, function, args...)
		if ready.Miss != "" {
			ready.Miss = v.step + ": " + ready.Miss
		}
		return []miss{ready.miss}, err
	})
	return ready, err
}
