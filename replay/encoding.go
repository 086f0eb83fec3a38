package replay

import (
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/span"
	"github.com/wayfare-market/wayfare/skill/template"
)

// path fills a step's path, and encodes the segments that are sent in base64.
func (r *renderer) path(step skill.Step) string {
	if len(step.Encode) == 0 {
		return r.fill(step.Path, template.Path)
	}
	segments := strings.Split(step.Path, "/")
	for i, segment := range segments {
		at := slices.IndexFunc(step.Encode, func(part skill.EncodedPart) bool { return i > 0 && part.Segment == i })
		if at < 0 {
			segments[i] = r.fill(segment, template.Path)
			continue
		}
		escaped := r.fill(segment, func(value string, _ template.Ref) (string, error) { return url.PathEscape(value), nil })
		plain, _ := url.PathUnescape(escaped) // The skill has been validated.
		if plain == "" && r.err == nil {
			r.err = fail(CodeInvalidInput, "an input cannot be empty in a path")
		}
		segments[i] = url.PathEscape(r.encoded(plain, step.Encode[at].As))
	}
	return strings.Join(segments, "/")
}

// withEncodedStrings encodes the strings of a filled JSON body that are sent in base64.
func (r *renderer) withEncodedStrings(body string, parts []skill.EncodedPart) string {
	if !slices.ContainsFunc(parts, func(part skill.EncodedPart) bool { return part.Segment == 0 }) {
		return body
	}
	var out strings.Builder
	done := 0
	for text := range span.Strings(body) {
		at := slices.IndexFunc(parts, func(part skill.EncodedPart) bool { return part.Segment == 0 && part.Path == text.Pointer })
		if at >= 0 {
			out.WriteString(body[done:text.Start] + r.encoded(text.Value, parts[at].As))
			done = text.End
		}
	}
	return out.String() + body[done:]
}
