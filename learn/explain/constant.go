package explain

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
)

func asConstant(in Situation, s decode.Sample) (Explanation, bool) {
	if s.Varies() || !s.IsHarmless() || (s.Place == decode.InPath && slices.Contains(in.Variables, s.Nth) && s.Series[0] == in.Outcome[0]) {
		return Explanation{}, false
	}
	return because("it never varied, and is a flag, a short word or the protocol's", s.Text(s.Value)), true
}
