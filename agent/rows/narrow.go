package rows

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"fmt"
	"slices"
	"strings"
)

// maxDepth bounds how often a value is read again, as it is narrowed.
const maxDepth = 16

// narrowLike keeps the named fields of chosen, which is whole with fewer rows. If the result has none of them it is
// not narrowed, since the call may not be repeatable.
func narrowLike(whole, chosen json.RawMessage, fields []string) (value json.RawMessage, note string) {
	var all, some bytes.Buffer
	if len(fields) == 0 || json.Compact(&all, whole) != nil || json.Compact(&some, chosen) != nil || all.String() == "[]" {
		return chosen, ""
	}
	fields, found := fullNames(whole, fields), map[string]bool{}
	// A field is there if any row has it, even one that was not chosen.
	if value = narrow(all.Bytes(), "", fields, found, 0); !bytes.Equal(whole, chosen) {
		value = narrow(some.Bytes(), "", fields, found, 0)
	}
	absent := slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return found[field] })
	switch len(absent) {
	case 0:
		return value, ""
	case len(fields):
		return chosen, fmt.Sprintf("The result has none of the fields %q, so it was not narrowed.", absent)
	default:
		return value, fmt.Sprintf("The result lacks the fields %q. Its fields are: %s.", absent, Fields(whole))
	}
}

// narrow reads a field as names joined by dots, and looks through lists.
func narrow(value json.RawMessage, prefix string, fields []string, found map[string]bool, depth int) json.RawMessage {
	var rows []json.RawMessage
	var members map[string]json.RawMessage
	switch {
	case depth >= maxDepth:
	case value[0] == '[' && json.Unmarshal(value, &rows) == nil:
		for i, row := range rows {
			rows[i] = narrow(row, prefix, fields, found, depth+1)
		}
		value = encode(rows)
	case value[0] == '{' && json.Unmarshal(value, &members) == nil:
		for key, member := range members {
			switch path := prefix + key; {
			case slices.Contains(fields, path):
				found[path] = true
			case slices.ContainsFunc(fields, func(field string) bool { return strings.HasPrefix(field, path+".") }):
				members[key] = narrow(member, path+".", fields, found, depth+1)
			default:
				delete(members, key)
			}
		}
		value = encode(members)
	}
	return value
}

// fullNames lets a row's field be named as in a query: price for rows.price, if only one list has it.
func fullNames(result json.RawMessage, fields []string) []string {
	d, err := read(result)
	if err != nil {
		return fields
	}
	full := slices.Clone(fields)
	for i, name := range fields {
		_, onTop := d.top.field(name)
		lists := d.listsWith([]string{name})
		if !onTop && len(lists) == 1 && lists[0].list.children[0].kind == '{' {
			field, _ := lists[0].field(name)
			full[i] = join(lists[0].path, field)
		}
	}
	return full
}

// encode writes values that were just decoded, which cannot fail. It leaves < and & unescaped.
func encode[T any](value T) json.RawMessage {
	data, _ := jsonv2.Marshal(value, json.DefaultOptionsV1(), jsontext.EscapeForHTML(false))
	return data
}
