package rows

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Value is one field of one row. If the row has no value or several, Problem says so and Text is empty.
type Value struct {
	Text string `json:"text,omitempty"`
	// Field is the name as the result spells it, which the caller need not have done.
	Field   string `json:"field,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// Pick returns the named fields of each row of a result. A field outside the list is repeated in every row, and a
// result with no such list is one row.
func Pick(result json.RawMessage, names []string) ([]map[string]Value, error) {
	d, err := read(result)
	if err != nil {
		return nil, err
	}
	var inRows []string
	for _, name := range names {
		_, onTop := d.top.field(name)
		switch lists := d.listsWith([]string{name}); {
		case !onTop:
			inRows = append(inRows, name)
		case len(lists) > 0:
			return nil, ambiguousField(name, append(lists, d.top))
		}
	}
	t := d.top
	if len(inRows) > 0 {
		if t, err = d.listFor(inRows); err != nil {
			return nil, err
		}
	}
	picked := make([]map[string]Value, len(t.rows))
	for row := range picked {
		picked[row] = map[string]Value{}
		for _, name := range names {
			if slices.Contains(inRows, name) {
				picked[row][name] = t.value(row, name)
			} else {
				picked[row][name] = d.top.value(0, name)
			}
		}
	}
	return picked, nil
}

func (t *table) value(row int, name string) Value {
	key, _ := t.field(name)
	switch values := t.rows[row][key]; {
	case len(values) > 1:
		return Value{Problem: fmt.Sprintf("the row has %d values of %q", len(values), name)}
	case len(values) == 0 || strings.TrimSpace(values[0].text) == "":
		return Value{Problem: fmt.Sprintf("the row has no value of %q. The fields are: %s", name, listOf(t.fields))}
	default:
		return Value{Text: values[0].text, Field: key}
	}
}

// Fields lists a result's fields, for a message.
func Fields(result json.RawMessage) string {
	d, err := read(result)
	if err != nil {
		return listOf(nil)
	}
	return d.fieldList()
}
