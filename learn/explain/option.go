package explain

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
)

// asOption keeps the outcome's sorting and paging open to the caller.
func asOption(in Situation, s decode.Sample) (Explanation, bool) {
	isOutcomes := slices.ContainsFunc(in.Outcome[0].Slots, func(o decode.Slot) bool { return o.Name == s.Name && o.Value == s.Value })
	if !isOutcomes || s.Place == decode.InPath || s.Series[0].Writes || !decode.OptionName().MatchString(s.Name) || s.Varies() ||
		s.Value == "" ||
		!s.IsHarmless() {
		return Explanation{}, false
	}
	option := Need{Kind: NeedsInput, Sample: s, Input: skill.Input{Default: s.Value}}
	return option.explained("it sets the order or the page of the answer"), true
}
