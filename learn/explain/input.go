package explain

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
)

func asInput(in Situation, s decode.Sample) (Explanation, bool) {
	if kept, ok := asUntouched(in, s); ok {
		return kept, true
	}
	pieces, ok := s.FindInputs()
	if !ok || slices.ContainsFunc(pieces, func(part decode.Piece) bool { return s.Series[0].Example.IsSensitive(part.Text) }) {
		return Explanation{}, false
	}
	return because("it holds what was typed, in every recording", s.Join(pieces)), true
}
