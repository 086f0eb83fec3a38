package codec

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"strings"
)

// A List collects values in little memory: once they are many, it keeps them as JSON text. Its zero value is empty.
type List struct {
	values []any
	text   listText
	// size is the length of the list's JSON, which is an estimate until the list is text.
	size int
}

// maxOpenListBytes is the length of JSON from which a List is kept as text.
const maxOpenListBytes = 256 << 10

// Add appends a value.
func (l *List) Add(value any) {
	if l.text.count > 0 {
		l.text.add(jsonText(value))
		l.size = l.text.Len()
		return
	}
	l.values = append(l.values, value)
	if l.size += TextBytes(value); l.size > maxOpenListBytes {
		for _, earlier := range l.values {
			l.text.add(jsonText(earlier))
		}
		l.values = nil
	}
}

// Len counts the values.
func (l *List) Len() int { return len(l.values) + l.text.count }

// Bytes is about the length of the list's JSON.
func (l *List) Bytes() int { return l.size }

// Value ends the list and returns it. A long one is as ParseJSON would give it, and so may be Unopened.
func (l *List) Value() (any, error) {
	if l.text.count == 0 {
		return append([]any{}, l.values...), nil
	}
	return new(Reader).parse(l.text.end())
}

// listText joins JSON texts into that of a list.
type listText struct {
	strings.Builder
	count int
}

func (l *listText) add(item string) {
	if l.count++; l.count == 1 {
		l.WriteByte('[')
	} else {
		l.WriteByte(',')
	}
	l.WriteString(item)
}

func (l *listText) end() string {
	if l.count == 0 {
		return "[]"
	}
	l.WriteByte(']')
	return l.String()
}

// jsonText writes a value that a codec gave.
func jsonText(value any) string {
	switch value := value.(type) {
	case Unopened:
		return string(value)
	case json.Number:
		return string(value)
	default:
		var out strings.Builder
		_ = jsonv2.MarshalWrite(&out, value, asEncodingJSON) // These values always encode.
		return out.String()
	}
}

var asEncodingJSON = jsonv2.JoinOptions(json.DefaultOptionsV1(), jsontext.EscapeForHTML(false))
