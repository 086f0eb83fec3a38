package main

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxInputsFileBytes = 4 << 20

// readInputsBySkill takes a number, a flag or a list as its JSON text, which is how an input spells it. A null is left
// out. A name that comes twice and text after the object are refused, since some inputs would be lost without a word.
func readInputsBySkill(file io.Reader) (map[string]map[string]string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxInputsFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxInputsFileBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", maxInputsFileBytes>>20)
	}
	var read map[string]map[string]jsontext.Value
	if err := json.Unmarshal(text, &read); err != nil {
		const wanted = `it must be UTF-8 JSON such as {"SKILL": {"word": "anchor"}}`
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			line := 1 + bytes.Count(text[:min(int(syntax.ByteOffset), len(text))], []byte("\n"))
			return nil, fmt.Errorf("line %d: %w; %s", line, syntax.Err, wanted)
		}
		return nil, errors.New(wanted)
	}
	all := map[string]map[string]string{}
	for id, values := range read {
		if values == nil {
			continue
		}
		all[id] = map[string]string{}
		for name, value := range values {
			var spelt *string
			if json.Unmarshal(value, &spelt) != nil {
				_ = value.Compact() // It was just read as JSON.
				spelt = new(string(value))
			}
			if spelt != nil {
				all[id][name] = *spelt
			}
		}
	}
	return all, nil
}
