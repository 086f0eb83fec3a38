package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wayfare-market/wayfare/internal/extract"
	"github.com/wayfare-market/wayfare/learn"
)

const maxExamplesBytes = 16 << 20

// An example's values are untyped because people write numbers without quotes, and answers as lists.
type example struct {
	Inputs map[string]any
	Answer any
}

func addExamples(recordings []learn.Recording, path string) error {
	if path == "" {
		return nil
	}
	examples, err := readExamples(path)
	if err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	if len(examples) != len(recordings) {
		return fmt.Errorf("%s has %d examples for %d HAR files: give one for each, in order", path, len(examples), len(recordings))
	}
	for i, example := range examples {
		recordings[i].Inputs, recordings[i].Answer = map[string]string{}, extract.Flatten(example.Answer)
		for name, value := range example.Inputs {
			text, ok := extract.Scalar(value)
			if !ok {
				return fmt.Errorf("%s: input %q must be text or a number", path, name)
			}
			recordings[i].Inputs[name] = text
		}
		if len(example.Inputs) == 0 && recordings[i].Answer == "" {
			return fmt.Errorf("%s: example %d has neither inputs nor an answer", path, i+1)
		}
	}
	return nil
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
	case !utf8.Valid(text):
		return nil, errors.New("it is not UTF-8: save it again in that encoding")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	var examples []example
	if err := decoder.Decode(&examples); err != nil {
		return nil, fmt.Errorf("it must be a JSON list of {inputs, answer}: %w", err)
	}
	if decoder.More() {
		return nil, errors.New("it goes on after its list: put every example in one list")
	}
	return examples, nil
}
