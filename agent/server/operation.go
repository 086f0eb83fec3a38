package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An effect is the most that an operation can change. It becomes the tool's read-only and destructive hints.
type effect int

const (
	reads effect = iota
	changes
	destroys
)

// An operation is both an MCP tool and a REST route.
type operation struct {
	name, description string
	// route is a pattern of http.ServeMux, whose wildcards are members of the input.
	route      string
	effect     effect
	reachesOut bool
	// The schemas are made on first use, which a REST call may never be.
	input, output func() *jsonschema.Schema
	call          func(ctx context.Context, arguments []byte) (any, error)
}

func define[In, Out any](handle func(context.Context, In) (Out, error), op operation) operation {
	op.input, op.output = sync.OnceValue(schemaFor[In]), sync.OnceValue(schemaFor[Out])
	op.call = func(ctx context.Context, arguments []byte) (any, error) {
		var in In
		if err := errors.Join(decode(arguments, &in), checkRequired(arguments, op.input())); err != nil {
			return nil, err
		}
		return handle(ctx, in)
	}
	return op
}

func schemaFor[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage](): {Description: "Any JSON."},
		reflect.TypeFor[manyValues]():      {Type: "object"},
		reflect.TypeFor[skill.Values](): {Type: "object", AdditionalProperties: &jsonschema.Schema{
			Types: []string{"string", "array"}, Items: &jsonschema.Schema{Type: "string"},
		}},
		reflect.TypeFor[advice.Text](): {Type: "string"},
		reflect.TypeFor[inputValue]():  {AnyOf: append(scalars(), &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{AnyOf: scalars()}})},
	}})
	if err != nil {
		panic(err) // The types are fixed, and a test makes every schema.
	}
	return schema
}

func scalars() []*jsonschema.Schema {
	return []*jsonschema.Schema{{Type: "string"}, {Type: "number"}, {Type: "boolean"}}
}

// decode refuses unknown members, since a misspelt dry_run must not send the request.
func decode[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return invalid("%s", misfit(err))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return invalid("the arguments go on after their object")
	}
	return nil
}

// misfit says what is wrong with the arguments in the schema's terms, where the decoder uses Go's.
func misfit(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf("%s must be %s, and not a JSON %s", cmp.Or(wrong.Field, "the arguments"), jsonKindOf(wrong.Type), wrong.Value)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the arguments are not valid JSON"
	}
	return strings.TrimPrefix(err.Error(), "json: ")
}

func jsonKindOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Uint32:
		return "a whole number from 0 to 4294967295"
	default:
		return "a whole number"
	}
}

func checkRequired(arguments []byte, schema *jsonschema.Schema) error {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &given) // decode reports what is not an object.
	for _, name := range schema.Required {
		if given[name] == nil {
			return invalid("%s is missing", name)
		}
	}
	return nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", home.ErrInvalid, fmt.Sprintf(format, args...))
}

// encode puts advice in a tool's words. It leaves < and & unescaped, since a model pays for every character.
func encode[T any](value T) ([]byte, error) { return wording.JSON(value) }

// An inputValue is a string, a number or boolean as it was written, or a list of those.
type inputValue string

func (v *inputValue) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(v))
	case '{', '[', 'n':
		items, isList := template.ParseList(string(data))
		if !isList {
			return errors.New("an input is a string, a number, a boolean or a list of those")
		}
		data = []byte(template.List(items...))
	}
	*v = inputValue(data)
	return nil
}

type inputValues map[string]inputValue

func (values inputValues) text() map[string]string {
	text := make(map[string]string, len(values))
	for name, value := range values {
		text[name] = string(value)
	}
	return text
}

// done is the output of an operation that has nothing to tell.
type done struct {
	Status string `json:"status"`
}
