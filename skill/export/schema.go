package export

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// InputSchema returns the JSON Schema of a call's inputs.
func InputSchema(inputs []skill.Input) json.RawMessage {
	return encode(objectOf(inputs, func(in skill.Input) *jsonschema.Schema { return inputSchema(in, in.Description) }))
}

// ResultSchema returns the JSON Schema of a skill's result, as far as the recordings showed it.
func ResultSchema(s *skill.Skill) json.RawMessage {
	return encode(orAnyValue(schemaOf("", s.Outcome.ShownFields())))
}

// The jsonschema package writes an empty schema as true, and many tools read only {}.
// So orAnyValue puts this comment in an empty schema, and encode takes it out of the JSON again.
const anyValueComment = "any value"

func orAnyValue(schema *jsonschema.Schema) *jsonschema.Schema {
	if reflect.ValueOf(*schema).IsZero() {
		schema.Comment = anyValueComment
	}
	return schema
}

func encode(document any) json.RawMessage {
	data, _ := json.Marshal(document) // Its only raw parts are defaults, which defaultOf has encoded.
	return bytes.ReplaceAll(data, []byte(`{"$comment":"`+anyValueComment+`"}`), []byte(`{}`))
}

func objectOf(inputs []skill.Input, describe func(skill.Input) *jsonschema.Schema) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: skill.TypeObject}
	for _, in := range inputs {
		setProperty(object, in.Name, describe(in))
		if in.Required {
			object.Required = append(object.Required, in.Name)
		}
	}
	return object
}

func setProperty(object *jsonschema.Schema, name string, property *jsonschema.Schema) {
	if object.Properties == nil {
		object.Properties = map[string]*jsonschema.Schema{}
	}
	object.Properties[name] = property
}

func inputSchema(in skill.Input, description string) *jsonschema.Schema {
	if in.Type == skill.TypeFile {
		description = strings.TrimSpace(description + " The absolute path of a file to upload.")
		return &jsonschema.Schema{Type: skill.TypeString, Description: description}
	}
	schema := &jsonschema.Schema{Type: in.Type, Description: description, Default: defaultOf(in)}
	if in.Type == skill.TypeArray {
		schema.Items, schema.MaxItems = &jsonschema.Schema{Type: skill.TypeString}, new(skill.MaxListItems)
	}
	return schema
}

// defaultOf spells a default as JSON does, which has no "+7" or "T". It returns nil for no default, and for NaN.
func defaultOf(in skill.Input) json.RawMessage {
	var value any = in.Default
	var err error
	switch in.Type {
	case skill.TypeInteger:
		value, err = strconv.ParseInt(in.Default, 10, 64)
	case skill.TypeNumber:
		value, err = strconv.ParseFloat(in.Default, 64)
	case skill.TypeBoolean:
		value, err = strconv.ParseBool(in.Default)
	case skill.TypeArray:
		value = append([]string{}, template.Items(in.Default)...)
	}
	if err != nil || in.Default == "" {
		return nil
	}
	encoded, _ := json.Marshal(value)
	return encoded
}

// schemaOf nests the fields below the JSON Pointer base.
// Each may also be null, since recordings cannot show that a value never is.
func schemaOf(base string, fields []skill.Field) *jsonschema.Schema {
	root := &jsonschema.Schema{}
	for _, field := range fields {
		schemaAt(root, base+field.Path).Types = []string{field.Type, "null"}
	}
	return root
}

// schemaAt returns the schema at a JSON Pointer in which * means every item. It adds the schemas that are missing.
func schemaAt(schema *jsonschema.Schema, pointer string) *jsonschema.Schema {
	for _, key := range skill.PointerKeys(pointer)[1:] {
		if key == "*" {
			if schema.Items == nil {
				schema.Items = &jsonschema.Schema{}
			}
			schema = schema.Items
			continue
		}
		if schema.Properties[key] == nil {
			setProperty(schema, key, &jsonschema.Schema{})
		}
		schema = schema.Properties[key]
	}
	return schema
}

// wholeInput returns the input, if a template is one input's placeholder and nothing else.
func wholeInput(s *skill.Skill, text string) (skill.Input, bool) {
	parts, _ := template.Parse(text)
	if len(parts) != 1 || parts[0].Ref == nil || parts[0].Ref.Scope != template.Input {
		return skill.Input{}, false
	}
	return s.Input(parts[0].Ref.Name)
}

func isOptional(s *skill.Skill, text string) bool {
	in, ok := wholeInput(s, text)
	return ok && !in.Required
}

// isRepeated reports whether a template is sent once for each item of a list.
func isRepeated(s *skill.Skill, text string) bool {
	return slices.ContainsFunc(template.Refs(text), func(ref template.Ref) bool { return s.IsList(ref) && !ref.Joins() })
}

// valueSchema describes the values that a template gives.
func valueSchema(s *skill.Skill, text string) *jsonschema.Schema {
	in, isInput := wholeInput(s, text)
	_, isContent := skill.ContentOf(text)
	switch {
	case isContent:
		return &jsonschema.Schema{Type: skill.TypeString, Format: "binary", Description: "The input " + in.Name + ", as a file."}
	case isInput && in.Type == skill.TypeFile && len(template.Refs(text)[0].Filters) > 0:
		return &jsonschema.Schema{Description: "From the file " + in.Name + ": " + strings.Join(template.Refs(text)[0].Filters, ", ") + "."}
	case isInput && in.Type == skill.TypeFile:
		return &jsonschema.Schema{Type: skill.TypeString, Description: "The name of the file " + in.Name + "."}
	case isRepeated(s, text):
		item := &jsonschema.Schema{Type: skill.TypeString}
		return &jsonschema.Schema{Type: skill.TypeArray, Items: item, Description: "One for each item of " + quote(text) + "."}
	case isInput && in.Type != skill.TypeArray:
		return inputSchema(in, "The input "+in.Name+".")
	case strings.Contains(text, "${"):
		return &jsonschema.Schema{Type: skill.TypeString, Description: "Filled from " + quote(text) + "."}
	default:
		return &jsonschema.Schema{Type: skill.TypeString, Const: new(any(text))}
	}
}

func bodySchema(s *skill.Skill, body skill.Body) *jsonschema.Schema {
	switch body.Kind {
	case skill.Form, skill.Multipart:
		form := &jsonschema.Schema{Type: skill.TypeObject}
		for _, field := range body.Fields {
			setProperty(form, field.Name, valueSchema(s, field.Value))
		}
		return form
	case skill.JSON:
		var tree any
		_ = json.Unmarshal([]byte(template.QuoteBare(body.Text)), &tree) // Validate refuses a body that fails here.
		return jsonSchema(s, tree)
	default:
		return valueSchema(s, body.Text)
	}
}

func jsonSchema(s *skill.Skill, node any) *jsonschema.Schema {
	switch node := node.(type) {
	case map[string]any:
		object := &jsonschema.Schema{Type: skill.TypeObject}
		for key, member := range node {
			setProperty(object, key, jsonSchema(s, member))
		}
		return object
	case []any:
		list := &jsonschema.Schema{Type: skill.TypeArray}
		if len(node) == 1 {
			list.Items = jsonSchema(s, node[0])
		}
		return list
	case string:
		value, refs := valueSchema(s, node), template.Refs(node)
		if isRepeated(s, node) {
			// The array is already around it.
			value = value.Items
		}
		switch {
		case len(refs) != 1:
		case refs[0].Has("nullable"):
			value.Type, value.Types, value.Default = "", []string{skill.TypeString, "null"}, nil
		case refs[0].Has("bare") && value.Type == skill.TypeString:
			value.Type, value.Types, value.Default = "", []string{skill.TypeNumber, skill.TypeBoolean}, nil
		}
		return value
	default:
		return &jsonschema.Schema{Const: &node}
	}
}
