package tab

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/chrome"
)

// Chord is a key and its modifiers, as in "Control+Enter".
type Chord struct {
	modifiers int
	key       input.Key
	character string // replaces key if a US keyboard lacks it
}

// ParseChord parses a key name or a character, after any modifiers.
func ParseChord(text string) (Chord, error) {
	var c Chord
	name := text
	for {
		prefix, rest, _ := strings.Cut(name, "+")
		modifier := modifierNamed(prefix)
		if modifier == 0 || rest == "" {
			break
		}
		c.modifiers, name = c.modifiers|modifier, rest
	}
	switch c.key = keyNamed(name); {
	case c.key != 0:
	case len(name) == 1 && name[0] >= ' ' && name[0] <= '~':
		c.key = input.Key(name[0])
	case utf8.RuneCountInString(name) == 1:
		c.character = name
	default:
		return Chord{}, fmt.Errorf(`no key is called %q; write one such as "Enter", "Escape", "ArrowDown" or "Control+k"`, text)
	}
	return c, nil
}

func modifierNamed(name string) int {
	return map[string]int{
		"alt": input.ModifierAlt, "shift": input.ModifierShift,
		"control": input.ModifierControl, "ctrl": input.ModifierControl, "meta": input.ModifierMeta, "cmd": input.ModifierMeta,
	}[strings.ToLower(name)]
}

func keyNamed(name string) input.Key {
	for _, key := range []input.Key{
		input.Enter, input.Tab, input.Space, input.Escape, input.Backspace, input.Delete, input.Insert,
		input.ArrowUp, input.ArrowDown, input.ArrowLeft, input.ArrowRight, input.Home, input.End, input.PageUp, input.PageDown,
		input.F1, input.F2, input.F3, input.F4, input.F5, input.F6, input.F7, input.F8, input.F9, input.F10, input.F11, input.F12,
	} {
		if strings.EqualFold(name, key.Info().Code) {
			return key
		}
	}
	return 0
}

func (c Chord) event(action proto.InputDispatchKeyEventType) proto.Request {
	if c.character != "" {
		return proto.InputDispatchKeyEvent{Type: action, Key: c.character, Text: c.character, Modifiers: c.modifiers}
	}
	event := c.key.Encode(action, c.modifiers)
	if c.key == input.Enter || c.key == input.Tab {
		event.Key = event.Code // rod v0.116.2 calls these keys "\r" and "\t"
	}
	if c.modifiers&^input.ModifierShift != 0 {
		event.Text = "" // a shortcut types nothing
	}
	return event
}

// Press presses and releases a chord.
func (t *Tab) Press(ctx context.Context, name string) error {
	c, err := ParseChord(name)
	if err != nil {
		return err
	}
	return t.sendInput(ctx, c.event(proto.InputDispatchKeyEventTypeKeyDown), c.event(proto.InputDispatchKeyEventTypeKeyUp))
}

// InsertText inserts text at once, then sends a keyup for pages that listen for one.
func (t *Tab) InsertText(ctx context.Context, text string) error {
	last, _ := utf8.DecodeLastRuneInString(text)
	return t.sendInput(ctx, proto.InputInsertText{Text: text}, proto.InputDispatchKeyEvent{Type: proto.InputDispatchKeyEventTypeKeyUp, Key: string(last)})
}

// Hover moves the mouse to a point.
func (t *Tab) Hover(ctx context.Context, at proto.Point) error {
	return t.sendInput(ctx, proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseMoved, X: at.X, Y: at.Y})
}

// Click moves the mouse to a point and clicks the left button.
func (t *Tab) Click(ctx context.Context, at proto.Point) error {
	if err := t.Hover(ctx, at); err != nil {
		return err
	}
	button := func(action proto.InputDispatchMouseEventType) proto.Request {
		return proto.InputDispatchMouseEvent{Type: action, X: at.X, Y: at.Y, Button: proto.InputMouseButtonLeft, ClickCount: 1}
	}
	return t.sendInput(ctx, button(proto.InputDispatchMouseEventTypeMousePressed), button(proto.InputDispatchMouseEventTypeMouseReleased))
}

// sendInput sends events in order. It ignores protocol errors, because an earlier event may start a navigation.
func (t *Tab) sendInput(ctx context.Context, events ...proto.Request) error {
	for _, event := range events {
		if err := t.Send(ctx, event); err != nil && !chrome.IsProtocolError(err) {
			return err
		}
	}
	return nil
}
