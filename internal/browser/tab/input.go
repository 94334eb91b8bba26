package tab

import (
	"cmp"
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
func (f Frame) Press(ctx context.Context, name string) error {
	c, err := ParseChord(name)
	if err != nil {
		return err
	}
	return f.sendInput(ctx, c.event(proto.InputDispatchKeyEventTypeKeyDown), c.event(proto.InputDispatchKeyEventTypeKeyUp))
}

// Type presses the key of each character.
func (f Frame) Type(ctx context.Context, text string) error {
	for _, character := range strings.ReplaceAll(text, "\r\n", "\n") {
		if err := f.Press(ctx, cmp.Or(map[rune]string{'\n': "Enter", '\r': "Enter", '\t': "Tab"}[character], string(character))); err != nil {
			return err
		}
	}
	return nil
}

// InsertText inserts text at once, then sends a keyup for pages that listen for one.
func (f Frame) InsertText(ctx context.Context, text string) error {
	last, _ := utf8.DecodeLastRuneInString(text)
	return f.sendInput(ctx, proto.InputInsertText{Text: text}, proto.InputDispatchKeyEvent{Type: proto.InputDispatchKeyEventTypeKeyUp, Key: string(last)})
}

// Hover moves the mouse to a point of the frame's window.
func (f Frame) Hover(ctx context.Context, at proto.Point) error {
	return f.sendInput(ctx, proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseMoved, X: at.X, Y: at.Y})
}

// Click moves the mouse to a point of the frame's window, and clicks the left button once or twice.
func (f Frame) Click(ctx context.Context, at proto.Point, clicks int) error {
	var presses []proto.Request
	for i := range clicks {
		presses = append(presses, leftButton(proto.InputDispatchMouseEventTypeMousePressed, at, i+1), leftButton(proto.InputDispatchMouseEventTypeMouseReleased, at, i+1))
	}
	if err := f.Hover(ctx, at); err != nil {
		return err
	}
	return f.sendInput(ctx, presses...)
}

func leftButton(action proto.InputDispatchMouseEventType, at proto.Point, clickCount int) proto.Request {
	event := proto.InputDispatchMouseEvent{Type: action, X: at.X, Y: at.Y, Button: proto.InputMouseButtonLeft, ClickCount: clickCount}
	if action != proto.InputDispatchMouseEventTypeMouseReleased {
		event.Buttons, event.Force = new(1), 0.5 // a real mouse's pressure; some libraries take 0 for a screen reader
	}
	return event
}

// sendInput sends events in order. It ignores protocol errors, because an earlier event may start a navigation.
func (f Frame) sendInput(ctx context.Context, events ...proto.Request) error {
	for _, event := range events {
		if err := f.tab.Conn.Send(ctx, f.target.window.session, event); err != nil && !chrome.IsProtocolError(err) {
			return err
		}
	}
	return nil
}
