package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/skill/extract"
)

const (
	// partBytes leaves room, within maxReplyBytes, for what a reply says besides its result.
	partBytes = 8_000
	// maxDepth bounds how often a value is read again, as it is split or narrowed.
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

// narrowTo keeps the named fields. If the result has none of them it is left whole, since the call may not be repeatable.
func narrowTo(whole json.RawMessage, fields []string) (value json.RawMessage, note string) {
	var compact bytes.Buffer
	if len(fields) == 0 || json.Compact(&compact, whole) != nil || compact.String() == "[]" {
		return whole, ""
	}
	found := map[string]bool{}
	value = narrow(compact.Bytes(), "", fields, found, 0)
	absent := slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return found[field] })
	switch len(absent) {
	case 0:
		return value, ""
	case len(fields):
		return whole, fmt.Sprintf("The result has none of the fields %q, so it was not narrowed.", absent)
	default:
		return value, fmt.Sprintf("The result lacks the fields %q.", absent)
	}
}

// narrow reads a field as names joined by dots, and looks through lists.
func narrow(value json.RawMessage, prefix string, fields []string, found map[string]bool, depth int) json.RawMessage {
	var rows []json.RawMessage
	var members map[string]json.RawMessage
	switch {
	case depth >= maxDepth:
	case value[0] == '[' && json.Unmarshal(value, &rows) == nil:
		for i, row := range rows {
			rows[i] = narrow(row, prefix, fields, found, depth+1)
		}
		value, _ = encode(rows) // They were just decoded.
	case value[0] == '{' && json.Unmarshal(value, &members) == nil:
		for key, member := range members {
			switch path := prefix + key; {
			case slices.Contains(fields, path):
				found[path] = true
			case slices.ContainsFunc(fields, func(field string) bool { return strings.HasPrefix(field, path+".") }):
				members[key] = narrow(member, path+".", fields, found, depth+1)
			default:
				delete(members, key)
			}
		}
		value, _ = encode(members) // They were just decoded.
	}
	return value
}
