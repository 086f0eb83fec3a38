package explain

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
)

// asSearched takes a hit from the user's search, although an earlier page happened to list it too. That page may
// cost no further request, but it lists only some of the records.
func asSearched(in Situation, s decode.Sample) (Explanation, bool) {
	hit, ok := asHit(in, s)
	if !ok {
		return Explanation{}, false
	}
	bound, _ := asBinding(in, s)
	return hit, slices.ContainsFunc(bound.Needs, func(n Need) bool {
		return locate.PicksByInput(n.From) && len(n.Producer.Carried()) == 0
	}) && locate.PicksByInput(hit.Needs[0].From)
}
