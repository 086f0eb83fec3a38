package explain

import (
	"github.com/wayfare-market/wayfare/learn/decode"
)

func asInput(in Situation, s decode.Sample) (Explanation, bool) {
	if kept, ok := asUntouched(in, s); ok {
		return kept, true
	}
	pieces, ok := s.FindInputs()
	if !ok {
		return Explanation{}, false
	}
	pieces, needs := in.withCodes(s, pieces)
	if holdsSensitiveText(s, pieces) {
		return Explanation{}, false
	}
	return because("it holds what was typed, in every recording", s.Join(pieces), needs...), true
}
