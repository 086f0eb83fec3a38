package codec

import (
	"encoding/json"
	"slices"
)

// isDevalue recognises Nuxt's payloads. Other devalue cannot be told from a plain list, except by its envelope.
func isDevalue(s Source) bool {
	var root any
	for root = range Items(s.JSON) {
		break
	}
	root = Shallow(root)
	if tag := item(root, 0); tag == "ShallowReactive" || tag == "Reactive" {
		return item(root, 1) == json.Number("1")
	}
	return member(root, "data") == json.Number("1") && has(root, "prerenderedAt")
}

func decodeDevalue(s Source) (any, error) {
	flat := s.value()
	e := s.expansion(tableBytes(flat))
	return e.result(unflatten(e, flat, nil))
}

// tableBytes is the size of a table's values, each counted once.
func tableBytes(flat any) (size int) {
	for value := range Items(flat) {
		size += ownBytes(value)
	}
	return size
}

// unflatten reads what devalue's stringify wrote. promised gives the value of a promise, by its id.
func unflatten(e *expansion, flat any, promised func(id any) any) any {
	if index, ok := integer(flat); ok && index < 0 {
		return nil
	}
	values, _ := e.whole(flat).([]any)
	t := &table{expansion: e, values: values, open: map[int]bool{}, sparse: json.Number("-7")}
	t.key = func(_ *table, key string) string { return key }
	t.tagged = func(t *table, tag string, arguments []any) any {
		if tag == "Promise" && promised != nil {
			return promised(t.at(item(arguments, 0)))
		}
		return devalueTagged(t, tag, arguments)
	}
	return t.at(json.Number("0"))
}

func devalueTagged(t *table, tag string, arguments []any) any {
	_, refers := integer(item(arguments, 0))
	switch {
	case tag == "Set":
		return t.list(arguments)
	case tag == "Map":
		return t.entries(arguments)
	case tag == "null":
		object := map[string]any{}
		t.spend(objectBytes)
		for pair := range slices.Chunk(arguments, 2) {
			object[scalarText(t.literal(pair))] = t.at(item(pair, 1))
		}
		return object
	case tag == "EmptyRef", tag == "EmptyShallowRef":
		return nil
	case refers:
		// An application's own type, such as Nuxt's Ref, wraps one value.
		return t.at(arguments[0])
	default:
		return t.literal(arguments)
	}
}
