package files

import (
	"bytes"
	"encoding/json/jsontext"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A value is a string or a number of a JSON body, or a field of a form.
type value struct {
	// place is a JSON Pointer, or the field's name.
	place, text string
	isNumber    bool
	// start and end are its bytes in the body, with any quotes. spell writes another text for that place.
	start, end int
	spell      func(string) string
}

// key is the innermost name of the value's place.
func (v value) key() string { return v.place[strings.LastIndex(v.place, "/")+1:] }

// valuesOf returns the values of a request's body, in order.
func valuesOf(x *trace.Exchange) []value {
	media, params, _ := mime.ParseMediaType(x.RequestHeader.Get("Content-Type"))
	switch {
	case media == "multipart/form-data":
		return partValues(x.RequestBody, params["boundary"])
	case jsontext.Value(x.RequestBody).IsValid():
		return jsonValues(string(x.RequestBody))
	case media == "application/x-www-form-urlencoded":
		return formValues(string(x.RequestBody))
	default:
		return nil
	}
}

func jsonValues(body string) (values []value) {
	quote := func(text string) string { return `"` + template.JSONText(text) + `"` }
	decoder := jsontext.NewDecoder(strings.NewReader(body))
	for {
		before := int(decoder.InputOffset())
		token, err := decoder.ReadToken()
		if err != nil {
			return values
		}
		container, count := decoder.StackIndex(decoder.StackDepth())
		if isKey := container == '{' && count%2 == 1; isKey || token.Kind() != '"' && token.Kind() != '0' {
			continue
		}
		end := int(decoder.InputOffset())
		values = append(values, value{
			text: token.String(), isNumber: token.Kind() == '0', place: string(decoder.StackPointer()),
			start: end - len(strings.TrimLeft(body[before:end], ",: \t\r\n")), end: end, spell: quote,
		})
	}
}

func formValues(body string) (values []value) {
	at := 0
	for pair := range strings.SplitSeq(body, "&") {
		rawName, rawText, _ := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(rawName) // What is malformed stays empty, and so matches no file.
		text, _ := url.QueryUnescape(rawText)
		end := at + len(pair)
		values, at = append(values, value{place: name, text: text, start: end - len(rawText), end: end, spell: url.QueryEscape}), end+1
	}
	return values
}

func partValues(body []byte, boundary string) (values []value) {
	reader, at := multipart.NewReader(bytes.NewReader(body), boundary), 0
	for {
		next, err := reader.NextRawPart()
		if err != nil {
			return values
		}
		content, err := io.ReadAll(next)
		found := bytes.Index(body[at:], slices.Concat([]byte("\r\n\r\n"), content, []byte("\r\n--"+boundary)))
		if err != nil || found < 0 {
			return values
		}
		start := at + found + len("\r\n\r\n")
		if at = start + len(content); next.FileName() == "" {
			values = append(values, value{place: next.FormName(), text: string(content), start: start, end: at, spell: strings.Clone})
		}
	}
}
