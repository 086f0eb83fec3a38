package locate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// menuSelectors proposes the code of the item that an input names, in a menu whose codes have no field of their own:
// they are an object's keys, as in {"NO": "Norge"}, or stand at one position of each row, as in [["NO", "Norge"]].
func menuSelectors(c *decode.Call, format, top string, root any, code string) (proposed []skill.Selector) {
	propose := func(rows, path string, item any) {
		if len(proposed) < MaxSelectors && c.Example.IsShape(rows) {
			from := skill.Selector{In: format, Rows: rows, Path: path}
			proposed = append(proposed, withMatches(from, MatchesIn(c.Example, extract.Node{Value: item}))...)
		}
	}
	extract.Walk(root, top, func(path string, node any) {
		switch node := node.(type) {
		case map[string]any:
			if label, isKey := node[code]; isKey && isAmongItsLike(node, code) {
				propose(path+"/"+extract.Entries+"/*", "/key", map[string]any{"value": label})
			}
			if c.Example.IsShape(path) && len(proposed) < MaxSelectors {
				// The step * takes an object as its own one row.
				proposed = append(proposed, topOfColumns(c.Example, skill.Selector{In: format, Rows: path + "/*"}, node, code)...)
			}
		case []any:
			at := slices.IndexFunc(node, func(cell any) bool {
				text, isScalar := extract.Scalar(cell)
				return isScalar && text == code
			})
			if isRow := strings.HasSuffix(path, "/*"); isRow && at >= 0 {
				propose(path, "/"+strconv.Itoa(at), node)
			}
		}
	})
	return proposed
}

// isAmongItsLike tells an item of a menu from a field of a record. In {"name": "Plans", "cards": [...]}, "cards" is no
// code, even though a request has that word in its path and one of the cards has the input as its title.
func isAmongItsLike(members map[string]any, key string) bool {
	if _, isScalar := extract.Scalar(members[key]); isScalar {
		return len(members) > 1
	}
	alike := 0
	for other, value := range members {
		if other != key && areAlike(value, members[key]) {
			alike++
		}
	}
	return alike > 0 && 2*alike >= len(members)-1
}

func areAlike(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, isObject := b.(map[string]any)
		return isObject && slices.ContainsFunc(slices.Collect(maps.Keys(a)), func(key string) bool { return b[key] != nil })
	case []any:
		b, isList := b.([]any)
		return isList && (len(a) == 0 || len(b) == 0 || areAlike(a[0], b[0]))
	default:
		_, isScalar := extract.Scalar(b)
		return isScalar
	}
}

// topOfColumns proposes the first code of a menu like {"names": [...], "ids": [...]}, provided that the first name is
// the input. No selector can follow a name to the same position of another list, so any other order finds nothing.
func topOfColumns(t *decode.Example, from skill.Selector, columns map[string]any, code string) (proposed []skill.Selector) {
	tops := map[string]string{}
	for key, column := range columns {
		if cells, _ := column.([]any); len(cells) > 0 && t.IsShape(key) {
			tops[extract.Child("", key)+"/0"], _ = extract.Scalar(cells[0])
		}
	}
	paths := slices.Sorted(maps.Keys(tops))
	at := slices.IndexFunc(paths, func(path string) bool { return tops[path] == code })
	if at < 0 {
		return nil
	}
	for _, path := range paths {
		for _, name := range t.InputNames() {
			if path != paths[at] && strings.EqualFold(tops[path], t.Inputs[name]) {
				from.Path, from.Where = paths[at], []skill.Match{{Path: path, Is: skill.Equals, Value: InputRef(name)}}
				proposed = append(proposed, from)
			}
		}
	}
	return proposed
}
