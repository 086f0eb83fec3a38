package capture

import (
	"fmt"
	"strings"

	"github.com/go-rod/rod/lib/input"
)

var namedKeys = map[string]input.Key{
	"enter": input.Enter, "tab": input.Tab, "escape": input.Escape, "space": input.Space,
	"backspace": input.Backspace, "delete": input.Delete,
	"home": input.Home, "end": input.End, "pageup": input.PageUp, "pagedown": input.PageDown,
	"arrowup": input.ArrowUp, "arrowdown": input.ArrowDown, "arrowleft": input.ArrowLeft, "arrowright": input.ArrowRight,
	"control": input.ControlLeft, "ctrl": input.ControlLeft, "shift": input.ShiftLeft, "alt": input.AltLeft, "meta": input.MetaLeft,
}

// parseKeys reads a chord such as Control+a into its keys, in the order that they go down.
func parseKeys(chord string) ([]input.Key, error) {
	var keys []input.Key
	for name := range strings.SplitSeq(chord, "+") {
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
