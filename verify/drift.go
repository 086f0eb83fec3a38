package verify

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// Fields returns the paths of an answer, sorted. It leaves out those that are always null or have several types.
func Fields(answer json.RawMessage) []skill.Field {
	types := map[string]string{}
	extract.Walk(decode(answer), "", func(path string, value any) {
		kind := extract.TypeOf(value)
		if kind == "" || path == "" || path == "/*" {
			return
		}
		if earlier, seen := types[path]; seen && earlier != kind {
			kind = ""
		}
		types[path] = kind
	})
	var fields []skill.Field
	for _, path := range slices.Sorted(maps.Keys(types)) {
		if types[path] != "" {
			fields = append(fields, skill.Field{Path: path, Type: types[path]})
		}
	}
	return fields
}

// Drift returns the outcome's fields that the answers have lost, or hold only
// with another type. Records omit fields, so one record that has it is enough.
// A new field, a null and an empty list are no change.
func Drift(o skill.Outcome, answers ...json.RawMessage) []Change {
	places := places{}
	for _, answer := range answers {
		places[""] = append(places[""], decode(answer))
	}
	var changes []Change
	for _, field := range o.Fields {
		values := places.at(field.Path)
		types := map[string]bool{}
		for _, value := range values {
			// Some encoders write an empty object as an empty list.
			if !isVacant(value) {
				types[extract.TypeOf(value)] = true
			}
		}
		switch {
		case len(values) == 0 && places.lacks(field.Path):
			changes = append(changes, Change{Path: field.Path, Was: field.Type})
		// In XML, the number of elements decides between a list, an object and a text.
		case len(types) > 0 && !types[field.Type] && o.From.In != skill.XML:
			now := slices.Min(slices.Collect(maps.Keys(types)))
			changes = append(changes, Change{Path: field.Path, Was: field.Type, Now: now})
		}
	}
	return changes
}

func isVacant(value any) bool {
	list, isList := value.([]any)
	return value == nil || isList && len(list) == 0
}

// maxSampled bounds the records in which each field is looked for.
const maxSampled = 10_000

// places are the values at each pointer that has been asked for.
type places map[string][]any

func parentOf(path string) string { return path[:max(0, strings.LastIndex(path, "/"))] }

func (p places) at(path string) []any {
	if _, known := p[path]; !known && path != "" {
		var found []any
		for _, parent := range p.at(parentOf(path)) {
			found = append(found, extract.At(parent, path[len(parentOf(path)):])...)
		}
		p[path] = found[:min(len(found), maxSampled)]
	}
	return p[path]
}

// lacks reports whether a path is really missing: its nearest ancestor is there, and is not null or an empty list.
func (p places) lacks(path string) bool {
	for path != "" && len(p.at(parentOf(path))) == 0 {
		path = parentOf(path)
	}
	return path != "" && slices.ContainsFunc(p.at(parentOf(path)), func(parent any) bool { return !isVacant(parent) && parent != "" })
}
