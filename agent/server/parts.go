package server

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/skill/extract"
)

const (
	// partBytes leaves room, within maxReplyBytes, for what a reply says besides its result.
	partBytes = 8_000
	// maxDepth bounds how often a value is read again, as it is split.
	maxDepth = 16
)

// split cuts a value between rows, between members, or inside a text. Each part is valid JSON.
func split(value json.RawMessage, at string, depth int) []part {
	if len(value) <= partBytes {
		return []part{{value, position{At: at}}}
	}
	var rows []json.RawMessage
	var members map[string]json.RawMessage
	text := string(value)
	switch g := (grouping{at: at, depth: depth}); {
	case depth >= maxDepth:
	case json.Unmarshal(value, &rows) == nil:
		g.brackets = "[]"
		for i, row := range rows {
			g.add(strconv.Itoa(i), nil, row)
		}
		return g.flush()
	case json.Unmarshal(value, &members) == nil:
		g.brackets = "{}"
		// The short members come first, since they usually explain the long ones.
		keys := slices.Sorted(maps.Keys(members))
		slices.SortStableFunc(keys, func(a, b string) int { return len(members[a])/partBytes - len(members[b])/partBytes })
		for _, key := range keys {
			name, _ := encode(key) // A string always encodes.
			g.add(key, append(name, ':'), members[key])
		}
		return g.flush()
	default:
		_ = json.Unmarshal(value, &text) // Anything but a text stays as its JSON.
	}
	return splitText(text, at)
}

// A grouping gathers the rows or members of one value into parts.
type grouping struct {
	at, brackets string
	depth        int
	open         []byte
	parts        []part
}

func (g *grouping) add(key string, label []byte, value json.RawMessage) {
	if len(g.open)+len(label)+len(value)+len(",]") > partBytes {
		g.flush()
	}
	if len(value) > partBytes {
		g.parts = append(g.parts, split(value, extract.Child(g.at, key), g.depth+1)...)
		return
	}
	g.open = append(append(append(g.open, ','), label...), value...)
}

func (g *grouping) flush() []part {
	if len(g.open) > 0 {
		g.open[0] = g.brackets[0]
		g.parts, g.open = append(g.parts, part{append(g.open, g.brackets[1]), position{At: g.at}}), nil
	}
	return g.parts
}

func splitText(text, at string) (parts []part) {
	for text != "" {
		var piece []byte
		end := 0
		// Escapes can make a piece longer.
		for size := partBytes - len(`""`); piece == nil || len(piece) > partBytes; size = size * 3 / 4 {
			for end = min(size, len(text)); end < len(text) && end > size-utf8.UTFMax && !utf8.RuneStart(text[end]); {
				end--
			}
			piece, _ = encode(text[:end]) // A string always encodes.
		}
		parts, text = append(parts, part{piece, position{At: at}}), text[end:]
	}
	return parts
}
