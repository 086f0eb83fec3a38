package explain

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// asTicked explains the value of a box that was ticked in every recording, and that no input names. The form supplies
// that value, so nobody is asked for it. It is bound, since a constant might have to be withheld from a buyer.
func asTicked(in Situation, s decode.Sample) (Explanation, bool) {
	if !mayBeChosen(in, s) || decode.IsFlagOrEmpty(s.Value) {
		return Explanation{}, false
	}
	box := skill.Selector{In: skill.HTML, Path: "input" + locate.ByName(s.Name) + "[type=checkbox]", Attr: extract.ControlValue}
	for producer := range in.producers(s, func(c *decode.Call) bool { return c.Doc != s.Series[0].Doc && c.Controls()[s.Name] != nil }) {
		if from, ok := in.firstThatGives(s, producer, []skill.Selector{box}); ok && (s.Series[0].Writes || !s.IsHarmless()) {
			ticked := Need{Kind: NeedsBinding, Sample: s, Producer: producer, From: from}
			return ticked.explained("it is the value of a box that was ticked in every recording"), true
		}
	}
	return Explanation{}, false
}

// asChosen keeps one of several boxes or radio buttons as it was recorded, if no input names it.
func asChosen(in Situation, s decode.Sample) (Explanation, bool) {
	if !mayBeChosen(in, s) || s.Series[0].Example.IsSensitive(s.Value) {
		return Explanation{}, false
	}
	named := "input" + locate.ByName(s.Name)
	ticks := skill.Selector{In: skill.HTML, Path: named + "[type=checkbox], " + named + "[type=radio]", Attr: extract.ControlValue}
	for _, c := range s.Series[0].Example.Recent(s.Series[0]) {
		if c.Controls()[s.Name] == nil {
			continue
		}
		offered, _ := c.Doc.Values(ticks, nil) // Only a match can fail.
		if slices.ContainsFunc(offered, func(tick extract.Found) bool { return tick.Value == s.Value }) {
			return because("the form offered it, and it was chosen in every recording", s.Text(s.Value)), true
		}
	}
	return Explanation{}, false
}

func mayBeChosen(in Situation, s decode.Sample) bool {
	isSentByName := s.Place == decode.InField || s.Place == decode.InQuery || s.Place == decode.InJSON
	return isSentByName && !in.Surveying && !s.Varies() && locate.IsFieldName(s.Series[0].Example, s.Name)
}
