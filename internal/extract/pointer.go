package extract

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
)

var (
	keyEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	keyUnescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Child returns the pointer to a member of the object at path.
func Child(path, key string) string { return path + "/" + keyEscaper.Replace(key) }

// At returns the values at a pointer. XML cannot say that an element is a list
// of one, so * takes a lone value as its own item, and a name looks in every item.
func At(value any, path string) []any {
	found := []any{value}
	for _, step := range strings.Split(path, "/")[1:] {
		var next []any
		for _, node := range found {
			next = appendStep(next, node, step)
		}
		found = next
	}
	return found
}

func appendStep(found []any, node any, step string) []any {
	list, isList := node.([]any)
	if !isList {
		list = []any{node}
	}
	if step == "*" {
		return append(found, list...)
	}
	if index, err := strconv.Atoi(step); isList && err == nil && index >= 0 && index < len(list) {
		return append(found, list[index])
	}
	key := keyUnescaper.Replace(step)
	for _, item := range list {
		object, _ := item.(map[string]any)
		if member, ok := object[key]; ok {
			found = append(found, member)
		}
	}
	return found
}

// Walk visits value and all below it, with pointers that have * for every item.
func Walk(value any, path string, visit func(path string, value any)) {
	visit(path, value)
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			Walk(value[key], Child(path, key), visit)
		}
	case []any:
		for _, item := range value {
			Walk(item, path+"/*", visit)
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
func Flatten(value any) string {
	var out strings.Builder
	Walk(value, "", func(_ string, node any) {
		if text, ok := Scalar(node); ok {
			out.WriteString(text + "\n")
		}
	})
	return out.String()
}

// TypeOf returns a value's skill type, and nothing for null.
func TypeOf(value any) string {
	switch value.(type) {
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
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	default:
		text, _ := Scalar(value)
		return text == "" || text == "false" || text == "0"
	}
}
