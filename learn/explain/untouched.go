package explain

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
)

// asUntouched explains a field of a write that equals an input by chance, as when issue 2 has priority 2. The form
// or the record already had that value there, so the recording does not show that anybody typed it.
func asUntouched(in Situation, s decode.Sample) (Explanation, bool) {
	t := s.Series[0].Example
	names := t.InputNames()
	at := slices.IndexFunc(names, func(name string) bool { return t.Inputs[name] == s.Value })
	if at < 0 || s.Varies() || !s.Series[0].Writes || words.NewSet(strings.Join(words.Of(names[at]), " ")).In(s.Name) {
		return Explanation{}, false
	}
	kept, found := asRecordField(in, s)
	if s.Place == decode.InField && in.cameFromForm(s) {
		kept, found = asBinding(in, s)
	}
	if !found {
		return Explanation{}, false
	}
	// If the input chose the record, the site's value is right whether or not the field stands for that input.
	choseRecord := slices.Contains(kept.Needs[0].Producer.Carried(), names[at])
	field := kept.Needs[0].Producer[0].Controls()[s.Name]
	couldBeTyped := field != nil && !field.Is("[type=hidden]")
	return kept, choseRecord || couldBeTyped && strings.Trim(s.Value, "0123456789") == ""
}
