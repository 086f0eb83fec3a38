package explain

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
)

// narrowed makes a selector that picks a row also ask for the spare inputs that the row shows. A date may have been
// enough to tell the recorded row from the others, and on another page only the date and the kind together are.
func (in Situation) narrowed(s decode.Sample, producer decode.Series, from skill.Selector) skill.Selector {
	if len(in.Spare) == 0 || from.Rows == "" || s.List != nil || in.Outcome.SignsIn(producer[0]) || !locate.PicksByInput(from) {
		return from
	}
	example := producer[0].Example
	found, _ := producer[0].Doc.Values(from, example.Lookup()) // It has just given one value.
	for _, match := range locate.MatchesIn(example, found[0].Row) {
		isSpare := slices.ContainsFunc(in.Spare, func(name string) bool { return match.Value == locate.InputRef(name) })
		isAsked := slices.ContainsFunc(from.Where, func(m skill.Match) bool { return m.Value == match.Value })
		narrower := from
		narrower.Where = append(slices.Clone(from.Where), match)
		if isSpare && !isAsked && in.gives(s, producer, narrower) {
			from = narrower
		}
	}
	return from
}
