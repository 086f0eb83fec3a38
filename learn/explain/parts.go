package explain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// Each way of cutting a value is finer than the last: an id may have dashes, follow one, or follow letters.
var cuts = []string{`[\pL\pN_-]+`, `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[\pL\pN]+`, `\pL+|\pN+`}

const maxParts = 200

// asParts explains a value that has an id inside it, such as project:17 rope or item-17.json.
func asParts(in Situation, s decode.Sample) (Explanation, bool) {
	if in.Surveying || (!s.Varies() && !sensitive.HoldsToken(s.Value)) {
		return Explanation{}, false
	}
	for _, cut := range cuts {
		if parts, between, alike := cutAt(s, cut); alike {
			if pieces, needs, ok := in.explainParts(parts, between); ok {
				return because("an earlier response gave a part of it, in every recording", s.Join(pieces), needs...), true
			}
		}
	}
	return Explanation{}, false
}

// cutAt splits each value into its recording's inputs and what matches pattern. The text between must be the same in all.
func cutAt(s decode.Sample, pattern string) (parts []decode.Sample, between []string, alike bool) {
	var found [][]string
	alike = s.Every(func(c *decode.Call, value string) bool {
		var alternatives []string
		for _, name := range c.Example.InputNames() {
			alternatives = append(alternatives, regexp.QuoteMeta(c.Example.Inputs[name]))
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
		parts = append(parts, s.With(values))
	}
	return parts, between, alike
}

// explainParts succeeds only if every part is an input, a harmless word or an earlier response's.
func (in Situation) explainParts(parts []decode.Sample, between []string) ([]decode.Piece, []Need, bool) {
	var bound []Need
	var pieces []decode.Piece
	literal := ""
	for i, part := range parts {
		literal += between[i]
		names := part.Series[0].Example.InputNames()
		typed := slices.IndexFunc(names, func(name string) bool {
			return part.Every(func(c *decode.Call, value string) bool { return value == c.Example.Inputs[name] })
		})
		if typed < 0 && !part.Varies() && !sensitive.HoldsToken(part.Value) {
			literal += part.Value
			continue
		}
		pieces, literal = append(pieces, decode.Piece{Text: literal}), ""
		if typed >= 0 {
			pieces = append(pieces, decode.Piece{Input: names[typed]})
			continue
		}
		producer, from, ok := in.source(part)
		if !ok {
			return nil, nil, false
		}
		binding := Need{Kind: NeedsBinding, Sample: part, Producer: producer, From: from}
		bound, pieces = append(bound, binding), append(pieces, decode.Piece{Input: binding.Placeholder().Name, Bound: true})
	}
	pieces = append(pieces, decode.Piece{Text: literal + between[len(parts)]})
	if len(bound) == 0 ||
		slices.ContainsFunc(pieces, func(part decode.Piece) bool { return parts[0].Series[0].Example.IsSensitive(part.Text) }) {
		return nil, nil, false
	}
	return pieces, bound, true
}
