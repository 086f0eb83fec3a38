package capture

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

var namedKeys = map[string]input.Key{
	"enter": input.Enter, "tab": input.Tab, "escape": input.Escape, "space": input.Space,
	"backspace": input.Backspace, "delete": input.Delete,
	"home": input.Home, "end": input.End, "pageup": input.PageUp, "pagedown": input.PageDown,
	"arrowup": input.ArrowUp, "arrowdown": input.ArrowDown, "arrowleft": input.ArrowLeft, "arrowright": input.ArrowRight,
	"control": input.ControlLeft, "ctrl": input.ControlLeft, "shift": input.ShiftLeft, "alt": input.AltLeft, "meta": input.MetaLeft,
	"f1": input.F1, "f2": input.F2, "f3": input.F3, "f4": input.F4, "f5": input.F5, "f6": input.F6,
	"f7": input.F7, "f8": input.F8, "f9": input.F9, "f10": input.F10, "f11": input.F11, "f12": input.F12,
	"return": input.Enter, "esc": input.Escape, "del": input.Delete, " ": input.Space,
	"up": input.ArrowUp, "down": input.ArrowDown, "left": input.ArrowLeft, "right": input.ArrowRight,
}

// parseKeys reads a chord such as Control+a into its keys, in the order that they go down.
func parseKeys(chord string) ([]input.Key, error) {
	var keys []input.Key
	names := strings.Split(chord, "+")
	if chord == "+" || strings.HasSuffix(chord, "++") {
		names = append(names[:len(names)-2], "+")
	}
	for _, name := range names {
		key, named := namedKeys[strings.ToLower(name)]
		if !named {
			if len(name) != 1 || name[0] <= ' ' || name[0] > '~' {
				return nil, fmt.Errorf("%q is not a key: name one such as Enter, Tab, Escape, ArrowDown or Control+a", name)
			}
			key = input.Key(name[0])
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func (p *performance) press(ctx context.Context) error {
	keys, err := parseKeys(p.step.Value)
	if err != nil {
		return err
	}
	if p.step.Selector != "" {
		return p.withElement(ctx, func(_ context.Context, e *element) error {
			// Enter or Space on a button does what a click would.
			if e.is(`(clickable) => this.matches(clickable)`, clickable) {
				if err := p.checkLabel(e); err != nil {
					return err
				}
			}
			if err := e.call(nil, `() => this.focus()`); err != nil {
				return err
			}
			p.acted = true
			return unlessTabClosed(pressTogether(e.frame.tab(), keys...))
		})
	}
	tab, err := p.session.page(ctx)
	if err != nil {
		return err
	}
	p.acted = true
	return unlessTabClosed(pressTogether(tab, keys...))
}

func pressTogether(tab *rod.Page, keys ...input.Key) error {
	modifiers := 0
	for _, key := range keys {
		modifiers |= key.Modifier()
		if err := key.Encode(proto.InputDispatchKeyEventTypeKeyDown, modifiers).Call(tab); err != nil {
			return err
		}
	}
	for _, key := range slices.Backward(keys) {
		modifiers &^= key.Modifier()
		if err := key.Encode(proto.InputDispatchKeyEventTypeKeyUp, modifiers).Call(tab); err != nil {
			return err
		}
	}
	return nil
}

// typeCharacter presses a character's key. One that a US keyboard lacks is sent as a key with only that text.
func typeCharacter(tab *rod.Page, character rune) error {
	switch {
	case character == '\n':
		return pressTogether(tab, input.Enter)
	case character >= ' ' && character <= '~':
		return pressTogether(tab, input.Key(character))
	case character < ' ':
		// The Tab key would leave the field.
		return proto.InputInsertText{Text: string(character)}.Call(tab)
	}
	text := string(character)
	if err := (proto.InputDispatchKeyEvent{Type: proto.InputDispatchKeyEventTypeKeyDown, Key: text, Text: text}).Call(tab); err != nil {
		return err
	}
	return proto.InputDispatchKeyEvent{Type: proto.InputDispatchKeyEventTypeKeyUp, Key: text}.Call(tab)
}
