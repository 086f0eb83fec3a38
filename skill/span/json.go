// Package span finds where the values of a JSON or XML body stand in its text.
//
// Learning and sharing replace single values by placeholders, and must leave every other byte as the page wrote it,
// so they cannot decode the body and encode it again. The spans of a text are in order and never overlap.
// No function here validates its text: a template with placeholders is cut like any other body.
package span

import (
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// A Kind says what a Span holds.
type Kind int

// The kinds.
const (
	// Key is the name of a JSON member.
	Key Kind = iota
	// String is a JSON string that is not a key.
	String
	// Bare is a JSON number, true, false or null.
	Bare
	// Text is the text between two XML tags.
	Text
	// CData is the inside of an XML CDATA section.
	CData
	// Comment is the inside of an XML comment, or a quoted value in a declaration such as <!DOCTYPE>.
	Comment
	// Attribute is the value of an XML attribute.
	Attribute
)

// A Span is the bytes of one value, still escaped, and without the quotes or markers around it.
type Span struct {
	Kind       Kind
	Start, End int
	// Name is the nearest JSON key above the value, or the latest XML element before it, without its prefix.
	Name string
	// Attribute is the name of an XML attribute, with its prefix.
	Attribute string
}

// In returns the span's part of the text that it was found in.
func (s Span) In(text string) string { return text[s.Start:s.End] }

// Replace returns text with each of its spans replaced by what change gives.
func Replace(text string, spans []Span, change func(Span) string) string {
	var out strings.Builder
	done := 0
	for _, s := range spans {
		out.WriteString(text[done:s.Start])
		out.WriteString(change(s))
		done = s.End
	}
	return out.String() + text[done:]
}

var jsonToken = lazyregexp.New(`"(?:[^"\\]|\\.)*"(?:\s*:)?|-?\d[\d.eE+-]*|true|false|null|[\[\]{}]`)

// InJSON returns the keys and scalars of a JSON text. A value under no key is named root.
// nameUnder is given each Key, and returns the name for the values under that key.
func InJSON(text, root string, nameUnder func(key Span) string) []Span {
	var spans []Span
	// names has the current name at each level of nesting.
	names := []string{root}
	for _, m := range jsonToken().FindAllStringIndex(text, -1) {
		token, level := text[m[0]:m[1]], len(names)-1
		switch token[0] {
		case '{', '[':
			names = append(names, names[level])
		case '}', ']':
			names = names[:max(level, 1)]
		case '"':
			s := Span{Kind: String, Start: m[0] + 1, End: m[0] + strings.LastIndexByte(token, '"'), Name: names[level]}
			if strings.HasSuffix(token, ":") {
				s.Kind, s.Name = Key, names[max(level-1, 0)]
				names[level] = nameUnder(s)
			}
			spans = append(spans, s)
		default:
			spans = append(spans, Span{Kind: Bare, Start: m[0], End: m[1], Name: names[level]})
		}
	}
	return spans
}
