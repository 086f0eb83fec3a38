package explain

import (
	"net/url"
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// asHandout explains a token that the site handed out when it refused the same request.
func asHandout(in Situation, s decode.Sample) (Explanation, bool) {
	refusals := s.Series.Refusals()
	if refusals == nil || s.Place == decode.InPath || len(s.Value) < locate.ShortValue {
		return Explanation{}, false
	}
	// If the refused request already had this value, the refusal only quoted it, and handed nothing out.
	if slices.ContainsFunc(refusals[0].Slots, func(sent decode.Slot) bool { return sent.Value == s.Value }) {
		return Explanation{}, false
	}
	const evidence = "the site handed it out when it refused this request, in every recording"
	selectors := slices.DeleteFunc(locate.SelectorsFor(refusals, s), func(from skill.Selector) bool { return from.Rows != "" })
	if from, ok := in.firstThatGives(s, refusals, selectors); ok {
		return Need{Kind: NeedsHandout, Sample: s, From: from}.explained(evidence), true
	}
	for _, cookie := range s.Series[0].Cookies {
		plain, _ := url.PathUnescape(cookie.Value)
		isCopy := cookie.Value == s.Value || plain == s.Value
		if isCopy && CookieName().MatchString(cookie.Name) && s.Series[0].ReturnsRefusalsCookie(cookie.Name) {
			return because(evidence, s.Ref(template.Cookie, cookie.Name)), true
		}
	}
	return Explanation{}, false
}
