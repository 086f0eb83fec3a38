package extract

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
)

var (
	keyEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	keyUnescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Entries is the pointer step that reads an object whose keys are data as a list of {key, value}.
const Entries = "~entries"

// Child returns the pointer to a member of the object at path.
func Child(path, key string) string { return path + "/" + keyEscaper.Replace(key) }

// At returns the values at a pointer. XML cannot say that an element is a list
// of one, so * takes a lone value as its own item, and a name looks in every item.
func At(value any, path string) []any {
	found := []any{value}
	for _, step := range strings.Split(path, "/")[1:] {
		var next []any
		decoder, decodes := codec.ForStep(step)
		for _, node := range found {
			if decodes {
				next = appendDecoded(next, node, decoder)
			} else {
				next = appendStep(next, node, step)
			}
		}
		found = next
	}
	return found
}

func appendStep(found []any, node any, step string) []any {
	node = codec.Open(node)
	list, isList := node.([]any)
	if step == Entries {
		// Some encoders write an empty object as an empty list.
		if object, isObject := node.(map[string]any); isObject || (isList && len(list) == 0) {
			return append(found, entriesOf(object))
		}
		return found
	}
	if !isList {
		list = []any{node}
	}
	if step == "*" {
		return append(found, list...)
	}
	if index, err := strconv.Atoi(step); isList && err == nil && index >= 0 && index < len(list) {
		return append(found, codec.Open(list[index]))
	}
	key := keyUnescaper.Replace(step)
	for _, item := range list {
		object, _ := codec.Open(item).(map[string]any)
		if member, ok := object[key]; ok {
			found = append(found, member)
		}
	}
	return found
}

func entriesOf(object map[string]any) []any {
	entries := make([]any, 0, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		entries = append(entries, map[string]any{"key": key, "value": object[key]})
	}
	return entries
}

// holds reports whether a pointer's steps find anything. It looks only at the start of a long list, so that
// judging a shape does not open every row once for each field.
func holds(value any, steps []string) bool {
	if len(steps) == 0 {
		return true
	}
	if _, decodes := codec.ForStep(steps[0]); decodes {
		return false // A result is already decoded.
	}
	if list, ok := value.([]any); ok {
		value = list[:min(len(list), codec.OpenItems)]
	}
	return slices.ContainsFunc(At(value, "/"+steps[0]), func(next any) bool { return holds(next, steps[1:]) })
}

// Walk visits value and all below it, with pointers that have * for every item.
func Walk(value any, path string, visit func(path string, value any)) {
	WalkKeyed(value, path, nil, visit)
}

// WalkKeyed is Walk, but goes through the Entries of each object that has a key which is data.
func WalkKeyed(value any, path string, isData func(key string) bool, visit func(path string, value any)) {
	value = codec.Open(value)
	visit(path, value)
	switch value := value.(type) {
	case map[string]any:
		keys := slices.Sorted(maps.Keys(value))
		if isData != nil && !strings.HasSuffix(path, Entries+"/*") && slices.ContainsFunc(keys, isData) {
			WalkKeyed(entriesOf(value), path+"/"+Entries, isData, visit)
			return
		}
		for _, key := range keys {
			WalkKeyed(value[key], Child(path, key), isData, visit)
		}
	case []any:
		for _, item := range value {
			WalkKeyed(item, path+"/*", isData, visit)
		}
	}
}

// Scalar returns the text of a string, number or boolean.
func Scalar(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case json.Number:
		return value.String(), true
	case bool:
		return strconv.FormatBool(value), true
	default:
		return "", false
	}
}

// Flatten returns every scalar in value, one a line.
func Flatten(value any) string { return string(appendScalars(nil, value)) }

func appendScalars(out []byte, value any) []byte {
	switch value := codec.Open(value).(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			out = appendScalars(out, value[key])
		}
	case []any:
		for _, item := range value {
			out = appendScalars(out, item)
		}
	default:
		if text, ok := Scalar(value); ok {
			out = append(append(out, text...), '\n')
		}
	}
	return out
}

// TypeOf returns a value's skill type, and nothing for null.
func TypeOf(value any) string {
	switch codec.Open(value).(type) {
	case string:
		return skill.TypeString
	case json.Number:
		return skill.TypeNumber
	case bool:
		return skill.TypeBoolean
	case map[string]any:
		return skill.TypeObject
	case []any:
		return skill.TypeArray
	default:
		return ""
	}
}

// IsBlank reports whether value is null, false, zero, or has no length.
func IsBlank(value any) bool {
	switch value := codec.Open(value).(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	default:
		text, _ := Scalar(value)
		return text == "" || text == "false" || text == "0"
	}
}
