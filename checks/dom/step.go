package dom

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// Step is one item of steps. It has one action, and With where that takes a value.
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

// actions lists the step's keys that name an action.
func (s Step) actions() []string {
	return setKeys(map[string]bool{
		"click": s.Click != "", "hover": s.Hover != "", "fill": s.Fill != "", "select": s.Select != "", "check": s.Check != "",
		"uncheck": s.Uncheck != "", "press": s.Press != "", "goto": s.Goto != "", "wait": s.Wait != "",
	})
}

// Validate names the first key that is wrong.
func (s Step) Validate() error {
	actions := s.actions()
	switch needsValue := s.Fill != "" || s.Select != ""; {
	case len(actions) == 0:
		return errors.New(`click: missing; write one of click, fill, select, check, uncheck, hover, press, goto and wait, as in { click = "button" }`)
	case len(actions) > 1:
		return fmt.Errorf("%s: a step does one thing; give each its own { … }", strings.Join(actions, " and "))
	case needsValue && s.With == nil:
		return fmt.Errorf(`with: missing; write the value, as in { %s = "#size", with = "M" }`, actions[0])
	case !needsValue && s.Press == "" && s.With != nil:
		return fmt.Errorf("with: %s takes no value; drop the key", actions[0])
	case s.Press != "":
		if _, err := parseChord(cmp.Or(s.value(), s.Press)); err != nil {
			return fmt.Errorf("press: %w", err)
		}
	}
	return nil
}

// selector is that of the step's element, for the actions that have one.
func (s Step) selector() string {
	return cmp.Or(s.Click, s.Hover, s.Fill, s.Select, s.Check, s.Uncheck, s.Press, s.Wait)
}

func (s Step) value() string {
	if s.With == nil {
		return ""
	}
	return *s.With
}
