package skill

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"fmt"

	"github.com/wayfare-market/wayfare/skill/template"
)

// Values are the values of inputs, by name. In JSON a list is an array, as its caller gave it, and not the text of List.
type Values map[string]string

// MarshalJSON writes each value as a string or an array of strings.
func (v Values) MarshalJSON() ([]byte, error) {
	if v == nil {
		return []byte("null"), nil
	}
	written := make(map[string]json.RawMessage, len(v))
	for name, value := range v {
		if written[name] = json.RawMessage(value); !template.IsList(value) {
			written[name] = json.RawMessage(`"` + template.JSONText(value) + `"`)
		}
	}
	return jsonv2.Marshal(written, jsonv2.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (v *Values) UnmarshalJSON(data []byte) error {
	var written map[string]json.RawMessage
	if err := json.Unmarshal(data, &written); err != nil || written == nil {
		return err
	}
	*v = make(Values, len(written))
	for name, value := range written {
		var text string
		if items, isList := template.ParseList(string(value)); isList {
			text = List(items...)
		} else if err := json.Unmarshal(value, &text); err != nil {
			return fmt.Errorf("input %s: %w", name, err)
		}
		(*v)[name] = text
	}
	return nil
}
