package skill

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/skill/template"
)

// A schema is the part of JSON Schema that a skill can fill in. The jsonschema
// package writes an unknown value as true, and many tools read only {}.
type schema struct {
	Type        types              `json:"type,omitempty"`
	Description string             `json:"description,omitempty"`
	Default     json.RawMessage    `json:"default,omitempty"`
	Const       json.RawMessage    `json:"const,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Items       *schema            `json:"items,omitempty"`
}

type types []string

// MarshalJSON writes a lone type as a string, which more tools read.
func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// InputSchema returns the JSON Schema of a call's inputs.
func InputSchema(inputs []Input) json.RawMessage {
	all := &schema{Type: types{TypeObject}, Properties: map[string]*schema{}}
	for _, in := range inputs {
		all.Properties[in.Name] = inputSchema(in, in.Description)
		if in.Required {
			all.Required = append(all.Required, in.Name)
		}
	}
	return all.encoded()
}

// ResultSchema returns the JSON Schema of a result, as far as the recordings showed it.
func (s *Skill) ResultSchema() json.RawMessage { return schemaOf("", s.Outcome.Fields).encoded() }

func (s *schema) encoded() json.RawMessage {
	data, _ := json.Marshal(s) // Its raw parts are checked when they are set.
	return data
}

func inputSchema(in Input, description string) *schema {
	return &schema{Type: types{in.Type}, Description: description, Default: defaultOf(in)}
}

// defaultOf spells a default as JSON does, which has no "+7" or "T". It gives nil for none, and for NaN.
func defaultOf(in Input) json.RawMessage {
	var value any = in.Default
	var err error
	switch in.Type {
	case TypeInteger:
		value, err = strconv.ParseInt(in.Default, 10, 64)
	case TypeNumber:
		value, err = strconv.ParseFloat(in.Default, 64)
	case TypeBoolean:
		value, err = strconv.ParseBool(in.Default)
	}
	if err != nil || in.Default == "" {
		return nil
	}
	encoded, _ := json.Marshal(value)
	return encoded
}

// schemaOf nests the fields below a pointer. Recordings cannot show that a value is never null.
func schemaOf(base string, fields []Field) *schema {
	root := &schema{}
	for _, field := range fields {
		root.at(base + field.Path).Type = types{field.Type, "null"}
	}
	return root
}

var unescapeKey = strings.NewReplacer("~1", "/", "~0", "~")

// at returns the schema at a pointer, and makes it if need be.
func (s *schema) at(pointer string) *schema {
	for _, step := range strings.Split(pointer, "/")[1:] {
		s = s.child(unescapeKey.Replace(step))
	}
	return s
}

func (s *schema) child(step string) *schema {
	if step == "*" {
		if s.Items == nil {
			s.Items = &schema{}
		}
		return s.Items
	}
	if s.Properties == nil {
		s.Properties = map[string]*schema{}
	}
	if s.Properties[step] == nil {
		s.Properties[step] = &schema{}
	}
	return s.Properties[step]
}

// wholeInput returns the input that is all of a template.
func (s *Skill) wholeInput(text string) (Input, bool) {
	parts, _ := template.Parse(text)
	if len(parts) != 1 || parts[0].Ref == nil || parts[0].Ref.Scope != template.Input {
		return Input{}, false
	}
	return s.input(parts[0].Ref.Name)
}

func (s *Skill) isOptional(text string) bool {
	in, ok := s.wholeInput(text)
	return ok && !in.Required
}

// valueSchema describes the values that a template gives.
func (s *Skill) valueSchema(text string) *schema {
	in, isInput := s.wholeInput(text)
	switch {
	case isInput:
		return inputSchema(in, "The input "+in.Name+".")
	case strings.Contains(text, "${"):
		return &schema{Type: types{TypeString}, Description: "Filled from " + quote(text) + "."}
	default:
		return &schema{Type: types{TypeString}, Const: json.RawMessage(quote(text))}
	}
}

func (s *Skill) bodySchema(body Body) *schema {
	switch body.Kind {
	case Form, Multipart:
		form := &schema{Type: types{TypeObject}, Properties: map[string]*schema{}}
		for _, field := range body.Fields {
			form.Properties[field.Name] = s.valueSchema(field.Value)
		}
		return form
	case JSON:
		var tree any
		_ = json.Unmarshal([]byte(quoteBare(body.Text)), &tree) // Validate refuses a body that fails here.
		return s.jsonSchema(tree)
	default:
		return s.valueSchema(body.Text)
	}
}

func (s *Skill) jsonSchema(node any) *schema {
	switch node := node.(type) {
	case map[string]any:
		object := &schema{Type: types{TypeObject}, Properties: map[string]*schema{}}
		for key, member := range node {
			object.Properties[key] = s.jsonSchema(member)
		}
		return object
	case []any:
		list := &schema{Type: types{TypeArray}}
		if len(node) == 1 {
			list.Items = s.jsonSchema(node[0])
		}
		return list
	case string:
		value := s.valueSchema(node)
		if refs := template.Refs(node); len(refs) == 1 && refs[0].Has("nullable") {
			value.Type, value.Default = types{TypeString, "null"}, nil
		} else if len(refs) == 1 && refs[0].Has("bare") && slices.Contains(value.Type, TypeString) {
			value.Type, value.Default = types{TypeNumber, TypeBoolean}, nil
		}
		return value
	default:
		constant, _ := json.Marshal(node) // It was just decoded.
		return &schema{Const: constant}
	}
}

// quoteBare makes a JSON template readable as JSON, by quoting the placeholders that stand outside a string.
func quoteBare(text string) string {
	return template.Rewrite(text, func(ref template.Ref) string {
		if ref.Has("bare") || ref.Has("nullable") {
			return `"` + ref.String() + `"`
		}
		return ref.String()
	})
}
