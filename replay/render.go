package replay

import (
	"errors"
	"mime/multipart"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/amend"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A renderer fills templates and keeps the first error.
type renderer struct {
	lookup extract.Lookup
	err    error
	// unknown is set in a dry run.
	unknown *unknowns
}

func (r *renderer) fill(text string, place template.Place) string {
	filled, err := template.Fill(r.unknown.mark(text), place, r.lookup)
	if r.err == nil {
		r.err = err
	}
	return filled
}

func (r *renderer) pairs(pairs []skill.Pair, place template.Place) []skill.Pair {
	var filled []skill.Pair
	for _, pair := range pairs {
		filled = append(filled, skill.Pair{Name: r.fill(pair.Name, place), Value: r.encoded(r.fill(pair.Value, place), pair.Encode)})
	}
	return filled
}

// encoded leaves a text with a stand-in as it is, since in base64 that would pass for a real value.
func (r *renderer) encoded(text, as string) string {
	if as == "" || r.unknown.isIn(text) {
		return text
	}
	return skill.Encoded(text, as)
}

func render(step skill.Step, lookup extract.Lookup) (Request, error) {
	return (&renderer{lookup: lookup}).request(step)
}

func (r *renderer) request(step skill.Step) (Request, error) {
	request := Request{
		Method:  step.Method,
		URL:     step.Origin + r.path(step),
		Headers: r.pairs(step.Headers, template.Header),
	}
	for i, header := range step.Headers {
		if header.Cookie {
			// A semicolon would begin another cookie.
			value := strings.ReplaceAll(request.Headers[i].Value, ";", "%3B")
			request.Headers[i] = skill.Pair{Name: "Cookie", Value: header.Name + "=" + value}
		}
	}
	if len(step.Query) > 0 {
		request.URL += "?" + r.urlEncoded(step.Query, step.Spelling)
	}
	if step.Body == nil {
		return request, r.err
	}
	var contentType string
	request.Body, contentType = r.body(*step.Body)
	request.Body = r.withEncodedStrings(request.Body, step.Encode)
	isContentType := func(h skill.Pair) bool { return strings.EqualFold(h.Name, "Content-Type") }
	if step.Body.Kind == skill.Multipart {
		request.Headers = slices.DeleteFunc(request.Headers, isContentType)
	}
	if !slices.ContainsFunc(request.Headers, isContentType) {
		request.Headers = append(request.Headers, skill.Pair{Name: "Content-Type", Value: contentType})
	}
	return request, r.err
}

func (r *renderer) body(body skill.Body) (text, contentType string) {
	switch body.Kind {
	case skill.Form:
		return r.urlEncoded(body.Fields, body.Spelling), "application/x-www-form-urlencoded"
	case skill.Multipart:
		var out strings.Builder
		writer := multipart.NewWriter(&out)
		for i, field := range r.pairs(body.Fields, template.Plain) {
			field.Name, field.Value = inCharset(field.Name, body.Spelling.Charset), inCharset(field.Value, body.Spelling.Charset)
			r.err = errors.Join(r.err, r.writePart(writer, body.Fields[i], field))
		}
		r.err = errors.Join(r.err, writer.Close())
		return out.String(), writer.FormDataContentType()
	case skill.JSON:
		return r.amended(body, r.fill(body.Text, template.JSON)), "application/json"
	case skill.XML:
		return r.fill(body.Text, template.XML), "application/xml; charset=utf-8"
	default:
		if input, isFile := skill.ContentOf(body.Text); isFile {
			return r.fill(body.Text, template.Plain), r.ask(input, askMediaType)
		}
		return r.fill(body.Text, template.Plain), "text/plain; charset=utf-8"
	}
}

// amended returns the document that a body amends, with the change in it, or else the change itself.
func (r *renderer) amended(body skill.Body, change string) string {
	if body.Amends == "" {
		return change
	}
	text, err := amend.Apply(r.fill(body.Amends, template.Plain), r.fill(body.At, template.Plain), change)
	if r.err == nil && err != nil {
		r.err = fail(CodeChanged, "%v", err)
	}
	return text
}

// withChangeOnly is for showing a step before its document has been read.
func withChangeOnly(step skill.Step) skill.Step {
	if step.Body != nil && step.Body.Amends != "" {
		step.Body = &skill.Body{Kind: step.Body.Kind, Text: step.Body.Text}
	}
	return step
}
