package explain

import (
	"cmp"
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
)

// maxNesting is the most filters that a placeholder can spend on the values around it.
const maxNesting = 3

// asNestedJSON explains each scalar of JSON that travels as a string.
func asNestedJSON(in Situation, s decode.Sample) (Explanation, bool) {
	var parsed [][]decode.Slot
	var end string
	alike := len(s.Escapes) < maxNesting && s.Every(func(c *decode.Call, value string) bool {
		slots, tail, ok := decode.JSONSlots(value)
		parsed, end = append(parsed, slots), tail
		return ok &&
			slices.EqualFunc(slots, parsed[0], func(a, b decode.Slot) bool { return a.Before == b.Before && !c.Example.IsSensitive(a.Before) })
	})
	if !alike || s.Series[0].Example.IsSensitive(end) {
		return Explanation{}, false
	}
	var found Explanation
	for i, inner := range parsed[0] {
		var values []string
		for _, slots := range parsed {
			values = append(values, slots[i].Value)
		}
		part := s.With(values)
		part.Name, part.Escapes = cmp.Or(inner.Name, s.Name), slices.Concat([]string{"json"}, s.Escapes)
		if inner.Bare {
			part.Escapes[0] = "word"
		}
		found.add(s.Text(inner.Before), in.Value(part))
	}
	found.Template += s.Text(end)
	return found, true
}
