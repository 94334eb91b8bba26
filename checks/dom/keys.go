package dom

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// chord is a key with the modifiers that are held for it, as in "Control+Enter".
type chord struct {
	modifiers int
	key       input.Key
	// character is set in place of key for one that a US keyboard lacks.
	character string
}

func parseChord(text string) (chord, error) {
	var c chord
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
		return chord{}, fmt.Errorf(`no key is called %q; write one such as "Enter", "Escape", "ArrowDown" or "Control+k"`, text)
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

func (c chord) event(action proto.InputDispatchKeyEventType) proto.Request {
	if c.character != "" {
		return proto.InputDispatchKeyEvent{Type: action, Key: c.character, Text: c.character, Modifiers: c.modifiers}
	}
	event := c.key.Encode(action, c.modifiers)
	if c.key == input.Enter || c.key == input.Tab {
		event.Key = event.Code // rod names these two by the character that they type
	}
	if c.modifiers&^input.ModifierShift != 0 {
		event.Text = "" // a shortcut types nothing
	}
	return event
}

func (t *tab) press(ctx context.Context, name string) error {
	c, err := parseChord(name)
	if err != nil {
		return err
	}
	return t.input(ctx, c.event(proto.InputDispatchKeyEventTypeKeyDown), c.event(proto.InputDispatchKeyEventTypeKeyUp))
}

// enter types a text at once, and lets go of its last key for pages that listen for that.
func (t *tab) enter(ctx context.Context, text string) error {
	last, _ := utf8.DecodeLastRuneInString(text)
	return t.input(ctx, proto.InputInsertText{Text: text}, proto.InputDispatchKeyEvent{Type: proto.InputDispatchKeyEventTypeKeyUp, Key: string(last)})
}
