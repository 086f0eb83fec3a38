package learn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// Each way of cutting a value is finer than the last: an id may have dashes, follow one, or follow letters.
var cuts = []string{`[\pL\pN_-]+`, `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[\pL\pN]+`, `\pL+|\pN+`}

const maxParts = 200

// asParts explains a value that has an id inside it, such as project:17 rope or item-17.json.
func asParts(in situation, s sample) (explanation, bool) {
	if in.surveying || (!s.varies() && !sensitive.HoldsToken(s.value)) {
		return explanation{}, false
	}
	for _, cut := range cuts {
		if parts, between, alike := s.cut(cut); alike {
			if pieces, needs, ok := in.explainParts(parts, between); ok {
				return because("an earlier response gave a part of it, in every recording", s.join(pieces), needs...), true
			}
		}
	}
	return explanation{}, false
}

// cut splits each value into its recording's inputs and what matches pattern. The text between must be the same in all.
func (s sample) cut(pattern string) (parts []sample, between []string, alike bool) {
	var found [][]string
	alike = s.every(func(c *call, value string) bool {
		var alternatives []string
		for _, name := range c.take.inputNames() {
			alternatives = append(alternatives, regexp.QuoteMeta(c.take.inputs[name]))
		}
		matcher, err := regexp.Compile(strings.Join(append(alternatives, pattern), "|"))
		if err != nil {
			return false
		}
		matcher.Longest()
		rest := matcher.Split(value, -1)
		if found = append(found, matcher.FindAllString(value, -1)); between == nil {
			between = rest
		}
		return slices.Equal(rest, between) && len(rest) == len(found[len(found)-1])+1 && len(rest) <= maxParts
	})
	for i := 0; alike && i < len(found[0]); i++ {
		var values []string
		for _, texts := range found {
			values = append(values, texts[i])
		}
		parts = append(parts, s.with(values))
	}
	return parts, between, alike
}

// explainParts succeeds only if every part is an input, a harmless word or an earlier response's.
func (in situation) explainParts(parts []sample, between []string) ([]piece, []need, bool) {
	var bound []need
	var pieces []piece
	literal := ""
	for i, part := range parts {
		literal += between[i]
		names := part.track[0].take.inputNames()
		typed := slices.IndexFunc(names, func(name string) bool {
			return part.every(func(c *call, value string) bool { return value == c.take.inputs[name] })
		})
		if typed < 0 && !part.varies() && !sensitive.HoldsToken(part.value) {
			literal += part.value
			continue
		}
		pieces, literal = append(pieces, piece{text: literal}), ""
		if typed >= 0 {
			pieces = append(pieces, piece{input: names[typed]})
			continue
		}
		producer, from, ok := in.source(part)
		if !ok {
			return nil, nil, false
		}
		binding := need{kind: needsBinding, sample: part, producer: producer, from: from}
		bound, pieces = append(bound, binding), append(pieces, piece{input: binding.placeholder().Name, bound: true})
	}
	pieces = append(pieces, piece{text: literal + between[len(parts)]})
	if len(bound) == 0 || slices.ContainsFunc(pieces, func(part piece) bool { return parts[0].track[0].take.isSensitive(part.text) }) {
		return nil, nil, false
	}
	return pieces, bound, true
}
