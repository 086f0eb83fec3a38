package codec

import (
	"encoding/json/jsontext"
	"iter"
	"maps"
	"slices"
	"unsafe"
)

// A tree of maps takes 10 to 50 times the memory of its text, and most of a large answer is only passed on to the
// caller. So parts of a large document stay text: a list's records after the first OpenItems, and any list or object
// that would take the tree past maxTreeBytes.
const (
	largeDocumentBytes = 1 << 20
	maxTreeBytes       = 16 << 20
	// OpenItems is how many items at the start of a long list are parsed at once.
	OpenItems = 1000
)

// Unopened is an object or a list that is still JSON text, which is known to be valid. [Items], [Members] and [Member]
// read it without building its tree.
type Unopened string

// MarshalJSONTo writes the text.
func (u Unopened) MarshalJSONTo(out *jsontext.Encoder) error {
	return out.WriteValue(unsafe.Slice(unsafe.StringData(string(u)), len(u))) //nolint:gosec // The encoder only reads it.
}

// Open returns value, parsed whole if it is Unopened. Its memory is not bounded, so a run uses [Shallow].
func Open(value any) any {
	text, ok := value.(Unopened)
	if !ok {
		return value
	}
	p := parser{text: string(text)}
	return p.value()
}

// Shallow opens a value as far as little memory allows. A small one is parsed whole. Of a large one only the top level
// is parsed, and only if it has at most OpenItems items or members. Otherwise the value stays Unopened.
func Shallow(value any) any {
	const smallBytes = 64 << 10
	text, ok := value.(Unopened)
	if !ok || len(text) <= smallBytes {
		return Open(value)
	}
	list, object, count := []any{}, map[string]any{}, 0
	for key, child := range text.children {
		if count++; count > OpenItems {
			return value
		}
		list, object[key] = append(list, child), child
	}
	if IsList(value) {
		return list
	}
	return object
}

// IsList reports whether a value is a list, opened or not.
func IsList(value any) bool {
	_, isOpen := value.([]any)
	text, isText := value.(Unopened)
	return isOpen || isText && text[0] == '['
}

// IsObject reports whether a value is an object, opened or not.
func IsObject(value any) bool {
	_, isOpen := value.(map[string]any)
	text, isText := value.(Unopened)
	return isOpen || isText && text[0] == '{'
}

// Items yields a list's items, and nothing for other values.
func Items(value any) iter.Seq[any] {
	text, isText := value.(Unopened)
	if !isText || !IsList(value) {
		list, _ := value.([]any)
		return slices.Values(list)
	}
	return func(yield func(any) bool) {
		text.children(func(_ string, item any) bool { return yield(item) })
	}
}

// Len counts a list's items.
func Len(value any) (count int) {
	if list, ok := value.([]any); ok {
		return len(list)
	}
	for range Items(value) {
		count++
	}
	return count
}

// Members yields an object's members, and nothing for other values. They are sorted by key, unless the object is
// Unopened: then they come in the order of its text.
func Members(value any) iter.Seq2[string, any] {
	if text, ok := value.(Unopened); ok && IsObject(value) {
		return text.children
	}
	object, _ := value.(map[string]any)
	return func(yield func(string, any) bool) {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if !yield(key, object[key]) {
				return
			}
		}
	}
}

// Member returns one member of an object. Of two with the same key it returns the last, as JavaScript does.
func Member(value any, key string) (member any, found bool) {
	if object, ok := value.(map[string]any); ok || !IsObject(value) {
		member, found = object[key]
		return member, found
	}
	for name, child := range Members(value) {
		if name == key {
			member, found = child, true
		}
	}
	return member, found
}

// children yields what lies directly in the text, with objects and lists left Unopened. An item's key is empty.
func (u Unopened) children(yield func(key string, value any) bool) {
	p, closing := parser{text: string(u), at: 1}, u[len(u)-1:]
	for first := true; p.more(first, string(closing)); first = false {
		key := ""
		if closing == "}" {
			key = p.key()
			p.take(":")
		}
		if !yield(key, p.unopened()) {
			return
		}
	}
}

// Scalars yields every string, number and boolean in a value. It reads Unopened text once, however deeply it nests.
func Scalars(value any) iter.Seq[any] {
	return func(yield func(any) bool) { eachScalar(value, yield) }
}

func eachScalar(value any, yield func(any) bool) bool {
	switch value := value.(type) {
	case Unopened:
		return value.eachScalar(yield)
	case map[string]any:
		for _, member := range Members(value) {
			if !eachScalar(member, yield) {
				return false
			}
		}
		return true
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !eachScalar(item, yield) })
	default:
		return value == nil || yield(value)
	}
}

func (u Unopened) eachScalar(yield func(any) bool) bool {
	p := parser{text: string(u)}
	for p.at < len(p.text) && p.err == nil {
		switch p.peek() {
		case '{', '}', '[', ']', ',', ' ', '\t', '\r', '\n':
			p.at++
		default:
			value := p.value()
			if isKey := p.take(":"); !isKey && value != nil && !yield(value) {
				return false
			}
		}
	}
	return true
}

// TextBytes estimates the length of a value's JSON text. It does not count escapes.
func TextBytes(value any) int {
	size := len(`"",`)
	switch value := value.(type) {
	case Unopened:
		return len(value) + 1
	case map[string]any:
		for key, member := range value {
			size += len(`"":`) + len(key) + TextBytes(member)
		}
	case []any:
		for _, item := range value {
			size += TextBytes(item)
		}
	case bool, nil:
		return len("false,")
	default:
		size += len(scalarText(value))
	}
	return size
}
