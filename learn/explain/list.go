package explain

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/template"
)

// asList explains the slot that stands for all the values of a list input. It never declines one, since that slot's
// value is not what was sent, and so would mislead the other explainers.
func asList(in Situation, s decode.Sample) (Explanation, bool) {
	if s.List == nil {
		return Explanation{}, false
	}
	lists := s.Lists()
	if lists == nil {
		return asUnknown(s), true
	}
	// One item does not show how several are joined, so the longest list decides.
	var filters []string
	if longest := slices.MaxFunc(lists, func(a, b *decode.List) int { return len(a.Values) - len(b.Values) }); longest.Join != "" {
		filters = append(filters, longest.Join)
	}
	input := s.List.Input
	for _, menu := range s.List.Menus {
		producer := menu.Call.Before(s.Series)
		// An input may not pick a row during the sign-in, which a run on a kept session skips.
		gives := producer != nil && !in.Outcome.SignsIn(menu.Call)
		for i := 0; gives && i < len(producer); i++ {
			gives = producer[i].Gives(menu.From, input, lists[i].Values)
		}
		if gives {
			picked := Need{Kind: NeedsBinding, Sample: s, Producer: producer, From: menu.From}
			const evidence = "the site gave its values for the options that a list names, in every recording"
			return because(evidence, s.Ref(template.Bind, picked.Placeholder().Name, filters...), picked), true
		}
	}
	for i, c := range s.Series {
		if !decode.SameItems(lists[i].Values, template.Items(c.Example.Inputs[input])) {
			return asUnknown(s), true
		}
	}
	return because("it holds the items of a list, in every recording", s.Ref(template.Input, input, filters...)), true
}
