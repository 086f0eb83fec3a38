package extract

import (
	"encoding/json"
	"iter"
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
func At(value any, path string) []any { return slices.Collect(Each(value, path)) }

// Each yields the values that At returns, and keeps none.
func Each(value any, path string) iter.Seq[any] {
	return func(yield func(any) bool) { follow(value, strings.Split(path, "/")[1:], yield) }
}

func follow(value any, steps []string, yield func(any) bool) bool {
	if len(steps) == 0 {
		return yield(value)
	}
	return takeStep(value, steps[0], func(next any) bool { return follow(next, steps[1:], yield) })
}

// takeStep yields what one step of a pointer finds, and reports whether to go on.
func takeStep(node any, step string, yield func(any) bool) bool {
	if decoder, decodes := codec.ForStep(step); decodes {
		value, ok := decodeNode(node, decoder)
		return !ok || yield(value)
	}
	node = codec.Shallow(node)
	switch isList := codec.IsList(node); {
	case step == Entries:
		entries, ok := entryList(node)
		return !ok || yield(entries)
	case step == "*":
		return !isList && yield(node) || isList && !some(codec.Items(node), func(item any) bool { return !yield(item) })
	case !isList:
		member, ok := codec.Member(node, keyUnescaper.Replace(step))
		return !ok || yield(member)
	}
	if item, ok := itemAt(node, step); ok {
		return yield(codec.Shallow(item))
	}
	key := keyUnescaper.Replace(step)
	for item := range codec.Items(node) {
		if member, ok := codec.Member(codec.Shallow(item), key); ok && !yield(member) {
			return false
		}
	}
	return true
}

// itemAt returns the item at the position that a step names, if it names one that the list has.
func itemAt(list any, step string) (any, bool) {
	position, err := strconv.Atoi(step)
	if err != nil || position < 0 {
		return nil, false
	}
	for item := range codec.Items(list) {
		if position--; position < 0 {
			return item, true
		}
	}
	return nil, false
}

// entryList takes the step Entries. Some encoders write an empty object as an empty list.
func entryList(node any) (any, bool) {
	if !codec.IsObject(node) && (!codec.IsList(node) || !IsBlank(node)) {
		return nil, false
	}
	var entries codec.List
	for key, value := range codec.Members(node) {
		entries.Add(map[string]any{"key": key, "value": value})
	}
	list, err := entries.Value()
	return list, err == nil
}

// some reports whether any of the values passes a test.
func some[T any](values iter.Seq[T], test func(T) bool) bool {
	for value := range values {
		if test(value) {
			return true
		}
	}
	return false
}

// firstOf returns up to limit values.
func firstOf[T any](values iter.Seq[T], limit int) (first []T) {
	for value := range values {
		if first = append(first, value); len(first) == limit {
			break
		}
	}
	return first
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
	} else if codec.IsList(value) {
		value = firstOf(codec.Items(value), codec.OpenItems)
	}
	return !takeStep(value, steps[0], func(next any) bool { return !holds(next, steps[1:]) })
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
func Flatten(value any) string {
	var out strings.Builder
	writeScalars(&out, value)
	return out.String()
}

func writeScalars(out *strings.Builder, value any) {
	for scalar := range codec.Scalars(value) {
		if text, ok := Scalar(scalar); ok {
			out.WriteString(text)
			out.WriteByte('\n')
		}
	}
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
	}
	switch {
	case codec.IsObject(value):
		return skill.TypeObject
	case codec.IsList(value):
		return skill.TypeArray
	default:
		return ""
	}
}

// IsBlank reports whether value is null, false, zero, or has no length.
func IsBlank(value any) bool {
	switch value := codec.Shallow(value).(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	case codec.Unopened:
		return false
	default:
		text, _ := Scalar(value)
		return text == "" || text == "false" || text == "0"
	}
}
