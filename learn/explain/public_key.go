package explain

import "github.com/wayfare-market/wayfare/learn/decode"

// asPublicKey keeps the key of a hosted service as a constant, if the site's script gives it to every guest.
// A key that a page holds is bound from the page instead, and so follows the site's changes.
func asPublicKey(_ Situation, s decode.Sample) (Explanation, bool) {
	if s.Varies() || !s.Every((*decode.Call).SendsPublicKey) {
		return Explanation{}, false
	}
	return because("it is in a script that the site gives to a guest", s.Text(s.Value)), true
}
