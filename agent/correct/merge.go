package correct

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
)

// merge makes in onto the changes that lead from before to after. Where onto has changed the same value otherwise,
// after wins, and conflicts is set.
func merge(before, after, onto *skill.Skill) (merged *skill.Skill, conflicts bool) {
	var m merger
	encoded, _ := json.Marshal(m.value(treeOf(before), treeOf(after), treeOf(onto))) // It was just decoded.
	merged = new(skill.Skill)
	_ = json.Unmarshal(encoded, merged) // Each value is one that a skill had in that place.
	merged.Format, merged.ID, merged.Graph = onto.Format, onto.ID, onto.Graph
	return merged, m.conflicts
}

// treeOf returns a skill as JSON values, without what is worked out from the rest.
func treeOf(s *skill.Skill) (tree any) {
	written := *s
	written.Format, written.ID, written.Graph = "", "", nil
	encoded, _ := json.Marshal(written) // Strings, numbers and lists always encode.
	_ = json.Unmarshal(encoded, &tree)
	return tree
}

type merger struct{ conflicts bool }

// value merges three JSON values, of which nil is one that is absent.
func (m *merger) value(before, after, onto any) any {
	switch {
	case reflect.DeepEqual(before, after), reflect.DeepEqual(after, onto):
		return onto
	case reflect.DeepEqual(before, onto):
		return after
	}
	if b, a, o, ok := allOf[map[string]any](before, after, onto); ok && after != nil && onto != nil {
		merged := map[string]any{}
		for _, object := range []map[string]any{a, o} {
			for key := range object {
				merged[key] = m.value(b[key], a[key], o[key])
			}
		}
		return merged
	}
	if b, a, o, ok := allOf[[]any](before, after, onto); ok {
		if merged, ok := m.list(b, a, o); ok {
			return merged
		}
	}
	m.conflicts = true
	return after
}

func allOf[T any](before, after, onto any) (b, a, o T, ok bool) {
	b, isB := before.(T)
	a, isA := after.(T)
	o, isO := onto.(T)
	return b, a, o, (isB || before == nil) && (isA || after == nil) && (isO || onto == nil)
}

// list pairs items by their names, or else by their positions.
func (m *merger) list(before, after, onto []any) (merged []any, ok bool) {
	b, _, namedB := byName(before)
	a, order, namedA := byName(after)
	o, others, namedO := byName(onto)
	if namedB && namedA && namedO {
		for _, name := range append(order, slices.DeleteFunc(others, func(name string) bool { return a[name] != nil })...) {
			if item := m.value(b[name], a[name], o[name]); item != nil {
				merged = append(merged, item)
			}
		}
		return merged, true
	}
	if len(before) != len(after) || len(before) != len(onto) {
		return nil, false
	}
	for i := range before {
		merged = append(merged, m.value(before[i], after[i], onto[i]))
	}
	return merged, true
}

// byName indexes inputs, pairs, parts and bindings by their names, and fields by their paths.
func byName(items []any) (index map[string]any, order []string, ok bool) {
	index = map[string]any{}
	for _, item := range items {
		object, _ := item.(map[string]any)
		name, isNamed := object["name"].(string)
		if isStep := object["method"] != nil; !isNamed && !isStep {
			name, isNamed = object["path"].(string)
		}
		if !isNamed || index[name] != nil {
			return nil, nil, false
		}
		index[name], order = item, append(order, name)
	}
	return index, order, true
}

// isSame compares parts of skills as they are stored, where an empty list and none are alike.
func isSame[T any](a, b T) bool {
	x, _ := json.Marshal(a) // Strings, numbers and lists always encode.
	y, _ := json.Marshal(b)
	return slices.Equal(x, y)
}
