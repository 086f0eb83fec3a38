package listfile

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

var jsonStart = lazyregexp.New(`^\s*([\[{]|//|/\*)`)

func isJSON(text []byte) bool { return jsonStart().Match(text) }

// maxBrackets keeps a file of nothing but brackets from exhausting the stack of the parser for comments.
const maxBrackets = 100_000

// values returns the members of a list, or the values of JSON Lines. Comments and trailing commas are allowed.
func values(text []byte) (all []jsontext.Value, _ error) {
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) < maxBrackets {
		// A last line that is a comment needs its end.
		if standard, err := hujson.Standardize(append(slices.Clone(text), '\n')); err == nil {
			text = standard
		}
	}
	for decoder := jsontext.NewDecoder(bytes.NewReader(text)); ; {
		value, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
			break
		}
		if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(text[:bad.ByteOffset], []byte("\n")), bad.Err)
		} else if err != nil {
			return nil, err
		}
		all = append(all, value.Clone())
	}
	if len(all) != 1 {
		return all, nil
	}
	// A list may be the only member of an object, as in {"items": [...]}.
	var wrapper map[string][]jsontext.Value
	if jsonv2.Unmarshal(all[0], &wrapper) == nil && len(wrapper) == 1 {
		return slices.Collect(maps.Values(wrapper))[0], nil
	}
	var list []jsontext.Value
	if jsonv2.Unmarshal(all[0], &list) == nil {
		return list, nil
	}
	return all, nil
}

func (c Columns) readJSON(text []byte) (each []map[string]string, _ error) {
	list, err := values(text)
	for i, value := range list {
		row, err := c.valuesIn(value)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		each = append(each, row)
	}
	return each, err
}

func (c Columns) valuesIn(value jsontext.Value) (map[string]string, error) {
	var members map[string]jsontext.Value
	if value.Kind() != '{' {
		// A plain value is for the only input, or the only required one.
		inputs := c.Inputs
		if len(inputs) > 1 {
			inputs = slices.DeleteFunc(slices.Clone(inputs), func(in skill.Input) bool { return !in.Required })
		}
		if len(inputs) != 1 {
			return nil, fmt.Errorf("it must be an object that names its inputs: %s", c.names())
		}
		members = map[string]jsontext.Value{inputs[0].Name: value}
	} else if err := jsonv2.Unmarshal(value, &members); err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(members))
	inputs, err := c.inputsUnder(names)
	if err != nil {
		return nil, err
	}
	kept := map[string]jsontext.Value{}
	for i, input := range inputs {
		if input.Name != "" {
			kept[input.Name] = members[names[i]]
		}
	}
	return asTexts(kept)
}

// asTexts keeps a number as it was written, and leaves out a null.
func asTexts(members map[string]jsontext.Value) (map[string]string, error) {
	texts := map[string]string{}
	for name, value := range members {
		text := string(value)
		switch value.Kind() {
		case 'n':
			continue
		case '[', '{':
			items, isList := template.ParseList(text)
			if !isList {
				return nil, fmt.Errorf("%s must be a string, a number, a boolean or a list of those", name)
			}
			text = template.List(items...)
		case '"':
			_ = json.Unmarshal(value, &text) // It was just read as a string.
		}
		texts[name] = text
	}
	return texts, nil
}

// ReadSteps reads a list of steps from JSON.
func ReadSteps(file io.Reader) (steps []batch.Step, _ error) {
	text, err := Text(file)
	if err != nil {
		return nil, err
	}
	list, err := values(text)
	for i, value := range list {
		var step struct {
			Skill  string                    `json:"skill"`
			Inputs map[string]jsontext.Value `json:"inputs"`
			From   map[string]string         `json:"from"`
			rows.Query
		}
		err := jsonv2.Unmarshal(value, &step, jsonv2.RejectUnknownMembers(true), jsonv2.MatchCaseInsensitiveNames(true))
		if bad, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
			return nil, fmt.Errorf("step %d has a mistake at %.80q. A step has skill, inputs, from, fields, where, sort and limit; "+
				"fields and where are lists", i+1, bad.JSONPointer)
		}
		inputs, notTexts := asTexts(step.Inputs)
		if err := errors.Join(err, notTexts); err != nil {
			return nil, fmt.Errorf("step %d: %w", i+1, err)
		}
		steps = append(steps, batch.Step{Skill: step.Skill, Inputs: inputs, From: step.From, Query: step.Query})
	}
	return steps, err
}
