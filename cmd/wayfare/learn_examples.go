package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const maxExamplesBytes = 16 << 20

// An example's values are untyped because people write numbers without quotes, and answers as lists.
type example struct {
	Inputs map[string]any
	Answer any
}

func addExamples(recordings []trace.Recording, path string) error {
	if path == "" {
		return nil
	}
	examples, err := readExamples(path)
	if err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	if len(examples) != len(recordings) {
		return fmt.Errorf("%s has %d examples for %d HAR files: give one for each, in order", path, len(examples),
			len(recordings))
	}
	for i, example := range examples {
		recordings[i].Inputs, recordings[i].Answer = map[string]string{}, asRecorded(extract.Flatten(example.Answer),
			recordings[i])
		for name, value := range example.Inputs {
			values, isList := value.([]any)
			if !isList {
				values = []any{value}
			}
			var items []string
			for _, item := range values {
				text, ok := extract.Scalar(item)
				if !ok {
					return fmt.Errorf("%s: input %q must be text or a number, or a list of those", path, name)
				}
				items = append(items, asRecorded(text, recordings[i]))
			}
			if recordings[i].Inputs[name] = skill.List(items...); !isList {
				recordings[i].Inputs[name] = items[0]
			}
		}
		if len(example.Inputs) == 0 && recordings[i].Answer == "" {
			return fmt.Errorf("%s: example %d has neither inputs nor an answer", path, i+1)
		}
	}
	return nil
}

// asRecorded composes the accents that some editors store apart, unless the recording has them apart too.
func asRecorded(text string, recording trace.Recording) string {
	if norm.NFC.IsNormalString(text) {
		return text
	}
	for _, x := range recording.Exchanges {
		address, _ := url.QueryUnescape(x.URL)
		form, _ := url.QueryUnescape(string(x.RequestBody))
		for _, recorded := range []string{address, form, string(x.RequestBody), string(x.ResponseBody)} {
			if strings.Contains(recorded, text) {
				return text
			}
		}
	}
	return norm.NFC.String(text)
}

func readExamples(path string) ([]example, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = f.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxExamplesBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxExamplesBytes:
		return nil, fmt.Errorf("it is larger than %d MiB", maxExamplesBytes>>20)
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("it is empty")
	case !utf8.Valid(text):
		return nil, errors.New("it is not UTF-8: save it again in that encoding")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	var examples []example
	if err := decoder.Decode(&examples); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			before := text[:min(int(syntax.Offset), len(text))]
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(before, []byte("\n")), err)
		}
		return nil, fmt.Errorf("it must be a JSON list of {inputs, answer}: %w", err)
	}
	if decoder.More() {
		return nil, errors.New("it goes on after its list: put every example in one list")
	}
	return examples, nil
}
