package span

import (
	"encoding/json/jsontext"
	"iter"
	"strings"
)

// A JSONString is a string of a JSON text that is not a key.
type JSONString struct {
	Span
	// Pointer is its JSON Pointer, and Value its text without escapes.
	Pointer, Value string
}

// Strings yields the strings of a JSON text, up to its first fault.
func Strings(text string) iter.Seq[JSONString] {
	return func(yield func(JSONString) bool) {
		decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		for {
			before := int(decoder.InputOffset())
			token, err := decoder.ReadToken()
			if err != nil {
				return
			}
			// In an object, keys and values are counted alike.
			container, count := decoder.StackIndex(decoder.StackDepth())
			if isKey := container == '{' && count%2 == 1; token.Kind() != '"' || isKey {
				continue
			}
			at := Span{Kind: String, Start: before + strings.IndexByte(text[before:], '"') + 1, End: int(decoder.InputOffset()) - 1}
			if !yield(JSONString{Span: at, Value: token.String(), Pointer: string(decoder.StackPointer())}) {
				return
			}
		}
	}
}
