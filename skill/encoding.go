package skill

import (
	"encoding/base64"
	"net/url"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/skill/span"
	"github.com/wayfare-market/wayfare/skill/template"
)

// The encodings of a value. Base64URL has no padding.
const (
	Base64    = "base64"
	Base64URL = "base64url"
)

// An EncodedPart is a segment of a path, or a string of a JSON body, that is encoded after it is filled.
// The skill holds it decoded, so that whatever reads a skill sees what is inside.
type EncodedPart struct {
	// Segment is a position in the path, from 1. If it is not set, Path is the string's JSON Pointer.
	Segment int    `yaml:"segment,omitempty" json:"segment,omitempty"`
	Path    string `yaml:"path,omitempty" json:"path,omitempty"`
	As      string `yaml:"as" json:"as"`
}

// Encoded returns text in an encoding, or as it is if the encoding is empty.
func Encoded(text, encoding string) string {
	switch encoding {
	case Base64:
		return base64.StdEncoding.EncodeToString([]byte(text))
	case Base64URL:
		return base64.RawURLEncoding.EncodeToString([]byte(text))
	default:
		return text
	}
}

// An EncodedValue is any value that a step sends encoded.
type EncodedValue struct {
	Parameter
	As string
}

// EncodedValues returns the step's encoded pairs and parts. The Value of each is the template of its plain text,
// and is empty for a part that the request lacks.
func (s Step) EncodedValues() (all []EncodedValue) {
	addPairs := func(place Place, pairs []Pair) {
		for _, pair := range pairs {
			if place == InHeader {
				pair.Name = strings.ToLower(pair.Name)
			}
			if pair.Encode != "" {
				all = append(all, EncodedValue{Parameter{place, pair.Name, pair.Value}, pair.Encode})
			}
		}
	}
	addPairs(InQuery, s.Query)
	addPairs(InHeader, s.Headers)
	if s.Body != nil {
		addPairs(InBody, s.Body.Fields)
	}
	for _, part := range s.Encode {
		all = append(all, EncodedValue{s.parameterOf(part), part.As})
	}
	return all
}

// HasPart reports whether the request has the segment or the string that a part names.
func (s Step) HasPart(part EncodedPart) bool { return s.parameterOf(part).Value != "" }

func (s Step) parameterOf(part EncodedPart) Parameter {
	if segments := strings.Split(s.Path, "/"); part.Segment > 0 && part.Segment < len(segments) {
		// A placeholder has no escapes, so only the literal text changes.
		plain, _ := url.PathUnescape(segments[part.Segment])
		return Parameter{InPath, strconv.Itoa(part.Segment), plain}
	}
	found := Parameter{Place: InBody, Name: part.Path}
	if part.Segment == 0 && s.Body != nil && s.Body.Kind == JSON {
		for text := range span.Strings(template.QuoteBare(s.Body.Text)) {
			if text.Pointer == part.Path {
				found.Value = text.Value
			}
		}
	}
	return found
}

func (v *validator) encodings(step Step) {
	const maxParts = 100
	if v.require(len(step.Encode) <= maxParts, "it has more than %d encoded parts", maxParts); v.err != nil {
		return
	}
	for _, part := range step.Encode {
		exists := step.HasPart(part) && (part.Segment == 0 || part.Path == "")
		v.require(exists, "an encoded part must name one segment of the path, or one string of a JSON body")
	}
	for _, value := range step.EncodedValues() {
		v.require(value.As == Base64 || value.As == Base64URL, "%.40q is not an encoding", value.As)
		// Once encoded, a secret could not be masked where a request is shown or a site repeats it.
		usesSecret := template.Uses(value.Value, template.Vault) || template.Uses(value.Value, template.Cookie)
		v.require(!usesSecret, "an encoded value cannot use a secret")
	}
}
