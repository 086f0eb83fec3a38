package explain

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
)

// asKey explains a value by an earlier request that named the found record with it. Both then share one binding.
func asKey(in Situation, s decode.Sample) (Explanation, bool) {
	for earlier := range in.producers(s, func(c *decode.Call) bool { return c.Index >= in.trailStart() && sends(c, s.Value) }) {
		for _, sent := range earlier.Samples() {
			// A short number may be another thing's, such as a count, unless it is called the same.
			isTelling := len(s.Value) >= locate.ShortValue || len(s.Value) >= decode.ShortInput && !isDigits(s.Value) ||
				words.NewSet(strings.Join(words.Of(sent.Label()), " ")).In(s.Label())
			if !isTelling || !slices.Equal(sent.Values, s.Values) {
				continue
			}
			for _, key := range in.mark(sent).supplied {
				isKey := key.From.Rows != "" || sent.Place == decode.InPath || looksLikeCode(s.Value)
				if isKey && slices.Equal(key.Sample.Values, s.Values) {
					key.Sample = s
					return key.explained("an earlier request named the record that an input led to by it"), true
				}
			}
		}
	}
	return Explanation{}, false
}

// asEmbedded explains a value that has a found record's code inside it, such as spec_HP-6410_en.pdf.
func asEmbedded(in Situation, s decode.Sample) (Explanation, bool) {
	if !in.mayBeFollowed(s) || s.Place == decode.InHeader {
		return Explanation{}, false
	}
	pieces, needs := in.bindCodes(s)
	if len(needs) == 0 || holdsSensitiveText(s, pieces) {
		return Explanation{}, false
	}
	return because("a part of it names the record that an input led to", s.Join(pieces), needs...), true
}

// withCodes binds the codes in the text that stands around typed inputs, as in HP-6410:12.
func (in Situation) withCodes(s decode.Sample, pieces []decode.Piece) (all []decode.Piece, needs []Need) {
	for _, piece := range pieces {
		text := s.With(slices.Repeat([]string{piece.Text}, len(s.Values)))
		if piece.Input != "" || s.Place == decode.InHeader || !in.mayBeFollowed(text) {
			all = append(all, piece)
			continue
		}
		parts, bound := in.bindCodes(text)
		all, needs = append(all, parts...), append(needs, bound...)
	}
	return all, needs
}

func holdsSensitiveText(s decode.Sample, pieces []decode.Piece) bool {
	return slices.ContainsFunc(pieces, func(part decode.Piece) bool { return s.Series[0].Example.IsSensitive(part.Text) })
}

var alphanumeric = lazyregexp.New(`[\pL\pN]+`)

// These bound the search for a code in a value: the words of the value, and those of the code.
const maxWordsAround, maxWordsOfCode = 16, 8

// bindCodes cuts the value into text and bindings. It tries each run of its words, the longest first.
func (in Situation) bindCodes(s decode.Sample) ([]decode.Piece, []Need) {
	spans := alphanumeric().FindAllStringIndex(s.Value, maxWordsAround+1)
	for count := min(len(spans), maxWordsOfCode); count > 0 && len(spans) <= maxWordsAround; count-- {
		for first := 0; first+count <= len(spans); first++ {
			before, after := s.Value[:spans[first][0]], s.Value[spans[first+count-1][1]:]
			part, isAlike := between(s, before, after)
			if !isAlike || before+after == "" || len(part.Value) < decode.ShortInput || strings.ContainsAny(part.Value, " \n") {
				continue
			}
			found, ok := in.codeIn(part)
			if !ok {
				continue
			}
			same := func(text string) decode.Sample { return s.With(slices.Repeat([]string{text}, len(s.Values))) }
			left, leftNeeds := in.bindCodes(same(before))
			right, rightNeeds := in.bindCodes(same(after))
			bound := decode.Piece{Input: found.Needs[0].Placeholder().Name, Bound: true}
			return slices.Concat(left, []decode.Piece{bound}, right), slices.Concat(leftNeeds, found.Needs, rightNeeds)
		}
	}
	return []decode.Piece{{Text: s.Value}}, nil
}

// between returns what each recording's value has between two texts.
func between(s decode.Sample, before, after string) (part decode.Sample, isAlike bool) {
	var values []string
	for _, value := range s.Values {
		value, starts := strings.CutPrefix(value, before)
		value, ends := strings.CutSuffix(value, after)
		if !starts || !ends || value == "" {
			return s, false
		}
		values = append(values, value)
	}
	return s.With(values), true
}

// codeIn explains a part of a value. A part fits by chance more easily than a whole value, so a number must be long.
func (in Situation) codeIn(part decode.Sample) (Explanation, bool) {
	if found, ok := asKey(in, part); ok {
		return found, true
	}
	const shortestNumber = 4
	if isDigits(part.Value) && len(part.Value) < shortestNumber {
		return Explanation{}, false
	}
	found, ok := asCodeOfRecord(in, part)
	if !ok && looksLikeCode(part.Value) {
		return asHit(in, part)
	}
	return found, ok
}
