package explain

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
)

// asSearched takes a hit from the user's search, although an earlier page happened to list it too. That page may
// cost no further request, but it lists only some of the records, or features just that one.
func asSearched(in Situation, s decode.Sample) (Explanation, bool) {
	hit, ok := asHit(in, s)
	if !ok && looksLikeCode(s.Value) && in.mayBeFollowed(s) {
		hit, ok = asKey(in, s)
	}
	if !ok {
		return Explanation{}, false
	}
	bound, _ := asBinding(in, s)
	return hit, slices.ContainsFunc(bound.Needs, func(n Need) bool {
		isListed := locate.PicksByInput(n.From) && len(n.Producer.Carried()) == 0 && locate.PicksByInput(hit.Needs[0].From)
		isFeatured := len(s.Value) >= locate.ShortValue && !s.Varies() && len(in.inputsBehind(n)) == 0
		return isListed || isFeatured
	})
}
