package codec

import (
	"encoding/json"
	"strconv"
)

// member returns the value at some keys, or nil.
func member(value any, keys ...string) any {
	for _, key := range keys {
		object, _ := Shallow(value).(map[string]any)
		value = object[key]
	}
	return value
}

func has(value any, key string) bool {
	object, _ := Shallow(value).(map[string]any)
	_, ok := object[key]
	return ok
}

// item returns an opened list's item, or nil.
func item(value any, index int) any {
	if list, _ := value.([]any); index >= 0 && index < len(list) {
		return list[index]
	}
	return nil
}

func integer(value any) (int, bool) {
	number, isNumber := value.(json.Number)
	n, err := strconv.Atoi(string(number))
	return n, isNumber && err == nil
}

// scalarText returns a string or a number as text, and nothing for other values.
func scalarText(value any) string {
	if number, ok := value.(json.Number); ok {
		return string(number)
	}
	text, _ := value.(string)
	return text
}

func isContainer(value any) bool { return IsList(value) || IsObject(value) }

// namedValues collects the values that a page holds, by name.
type namedValues struct {
	Reader
	byName map[string][]any
	count  int
}

const maxNamedValues = 200_000

func (n *namedValues) add(name string, value any) {
	if n.byName == nil {
		n.byName = map[string][]any{}
	}
	if n.count++; n.count <= maxNamedValues {
		n.byName[name] = append(n.byName[name], value)
	}
}

// object gives each name its value, or a list if it has several.
func (n *namedValues) object() (any, error) {
	if n.count > maxNamedValues {
		return nil, ErrTooLarge
	}
	object := make(map[string]any, len(n.byName))
	for name, values := range n.byName {
		if object[name] = values; len(values) == 1 {
			object[name] = values[0]
		}
	}
	return object, nil
}
