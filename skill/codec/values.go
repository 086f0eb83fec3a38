package codec

import (
	"encoding/json"
	"strconv"
)

// member returns the value at some keys, or nil.
func member(value any, keys ...string) any {
	value = Open(value)
	for _, key := range keys {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

func has(value any, key string) bool {
	object, _ := Open(value).(map[string]any)
	_, ok := object[key]
	return ok
}

// item returns a list's item, or nil.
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

func isContainer(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	default:
		return false
	}
}

// namedValues collects values by name.
type namedValues map[string][]any

// object gives each name its value, or a list if it has several.
func (n namedValues) object() map[string]any {
	object := make(map[string]any, len(n))
	for name, values := range n {
		if object[name] = values; len(values) == 1 {
			object[name] = values[0]
		}
	}
	return object
}
