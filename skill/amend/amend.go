// Package amend makes the body of a write that sends a JSON document back with one change.
//
// Whatever the change does not name is sent as the site gave it, so no member or item can be lost.
package amend

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Apply returns document with change merged into part, which is the JSON text of one value inside it. An empty
// part is the whole document.
//
// The merge is that of RFC 7386, in which null removes a member, except that a list's items are added to the old ones.
func Apply(document, part, change string) (string, error) {
	if part == "" {
		part = document
	}
	if count := strings.Count(document, part); count != 1 {
		return "", fmt.Errorf("the record to change is in its document %d times", count)
	}
	old, oldErr := Decode(part)
	patch, patchErr := Decode(change)
	if err := errors.Join(oldErr, patchErr); err != nil {
		return "", fmt.Errorf("amend a document: %w", err)
	}
	merged, err := merge(old, patch)
	if err != nil {
		return "", err
	}
	return strings.Replace(document, part, Text(merged), 1), nil
}

// Decode reads JSON, and keeps each number as it was written.
func Decode(text string) (value any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// Text writes a decoded value with its keys sorted, so that a part's text is found in its document's.
func Text(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // What was decoded from JSON always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}

var errOtherShape = errors.New("the record has another kind of value where the change belongs")

func merge(old, patch any) (any, error) {
	switch patch := patch.(type) {
	case []any:
		items, isList := old.([]any)
		if !isList && old != nil {
			return nil, errOtherShape
		}
		return append(items, patch...), nil
	case map[string]any:
		members, isObject := old.(map[string]any)
		if old == nil {
			members = map[string]any{}
		} else if !isObject {
			return nil, errOtherShape
		}
		for key, value := range patch {
			if value == nil {
				delete(members, key)
				continue
			}
			merged, err := merge(members[key], value)
			if err != nil {
				return nil, err
			}
			members[key] = merged
		}
		return members, nil
	}
	switch old.(type) {
	case []any, map[string]any:
		return nil, errOtherShape
	}
	return patch, nil
}
