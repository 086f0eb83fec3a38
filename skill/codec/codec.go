// Package codec turns the formats that sites answer in into JSON values: map[string]any, []any, string,
// json.Number, bool, nil and, in a large document, Unopened.
// Learning and replay share it, so a pointer means the same to both.
//
// A codec is one file and one line in All. A pointer names it by a step such as /~ndjson, and steps nest.
// No codec gives a value deeper than MaxDepth, or much larger than its source.
package codec

import (
	"errors"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

// All returns the codecs. Where several recognise a response's body, the first is right.
func All() []Codec {
	return []Codec{
		{Name: "sse", Recognises: isEventStream, Decode: decodeEventStream, Envelope: true, Collects: true},
		{Name: "flight", Recognises: isFlight, Decode: decodeFlightData, Envelope: true, Expands: true, Collects: true},
		{Name: "sveltekit", Recognises: isSvelteKit, Decode: decodeSvelteKit, Envelope: true, Expands: true, Collects: true},
		{Name: "turbo", Recognises: isTurboStream, Decode: decodeTurboStream, Envelope: true, Expands: true},
		{Name: "trpc", Recognises: isTRPC, Decode: decodeTRPC, Envelope: true, Collects: true},
		{Name: "ndjson", Recognises: isNDJSON, Decode: decodeNDJSON, Envelope: true},
		{Name: "devalue", Recognises: isDevalue, Decode: decodeDevalue, Envelope: true, Expands: true},
		{Name: "superjson", Recognises: isSuperJSON, Decode: decodeSuperJSON, Envelope: true},
		{Name: "json", Recognises: isJSONText, Decode: decodeJSONText},
		{Name: "base64", Recognises: isBase64JSON, Decode: decodeBase64JSON},
		{Name: "variables", Recognises: isPage, Decode: decodeVariables, Collects: true},
		{Name: "attributes", Recognises: isPage, Decode: decodeAttributes, Collects: true},
		{Name: "comments", Recognises: isPage, Decode: decodeComments, Collects: true},
	}
}

// A Codec reads one format.
type Codec struct {
	Name string
	// Recognises reports whether a source shows itself to be of this format. Decode does not depend on it,
	// so that a skill can still read a stream that happens to have one line or none.
	Recognises func(Source) bool
	Decode     func(Source) (any, error)
	// Envelope says that the source is only the format's packing, so that reading it undecoded would mislead.
	Envelope bool
	// Expands says that the format has references, so that its value can be many times the size of its source.
	Expands bool
	// Collects says that the value is the codec's own object of the things that it found.
	Collects bool
}

// Step is the codec's name as a step of a pointer.
func (c Codec) Step() string { return "~" + c.Name }

// ForStep returns the codec that a pointer's step names.
func ForStep(step string) (Codec, bool) {
	name, isStep := strings.CutPrefix(step, "~")
	if !isStep {
		return Codec{}, false
	}
	all := All()
	at := slices.IndexFunc(all, func(c Codec) bool { return c.Name == name })
	if at < 0 {
		return Codec{}, false
	}
	return all[at], true
}

// A Source is a response's body, or a value inside one.
type Source struct {
	// Text is the body as UTF-8, or a string's contents.
	Text string
	// MediaType is a body's declared type.
	MediaType string
	// JSON is the source as a JSON value, if it is one.
	JSON any
	// Page is the source as HTML, if it is a page.
	Page *goquery.Selection
	// nested marks a value inside a body.
	nested bool
}

// SourceOf wraps a value that lies inside another.
func SourceOf(value any) Source {
	if text, ok := value.(string); ok {
		return Source{Text: text, nested: true}
	}
	return Source{JSON: Shallow(value), nested: true}
}

// value returns the source as a JSON value, or nil.
func (s Source) value() any {
	if s.JSON != nil {
		return s.JSON
	}
	value, _ := ParseJSON(s.Text)
	return value
}

// MaxDepth is the deepest nesting that is read.
const MaxDepth = 600

// These say why a source gave no value.
var (
	ErrMalformed = errors.New("the response is not in the format that it had")
	ErrTooDeep   = errors.New("the response is nested too deeply")
	ErrTooLarge  = errors.New("the response would take too much memory to decode")
	// ErrReported means that the source is well formed, and holds the site's error in place of an answer.
	ErrReported = errors.New("the response reports an error")
)
