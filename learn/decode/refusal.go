package decode

import (
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/skill"
)

// linkRefusals gives each call the latest earlier refusal at its address, which may have handed out a token.
func linkRefusals(calls []*Call) {
	refusals := map[string]*Call{}
	for _, c := range calls {
		address := c.Method + " " + c.Origin + c.Address().Path
		if skill.IsHandoutStatus(c.Doc.Status) && !c.Redirected {
			refusals[address] = c
		} else {
			c.Refusal = refusals[address]
		}
	}
}

// Refusals returns the refusal before each call, or nil unless all have one of the same status.
func (t Series) Refusals() (refusals Series) {
	for _, c := range t {
		if c.Refusal == nil || c.Refusal.Doc.Status != t[0].Refusal.Doc.Status {
			return nil
		}
		refusals = append(refusals, c.Refusal)
	}
	return refusals
}

// ReturnsRefusalsCookie reports whether the call carries a cookie that its refusal set. A bot defence's clearance does
// not count, since it is only for the browser that earned it.
func (c *Call) ReturnsRefusalsCookie(name string) bool {
	if c.Refusal == nil || cookies.IsClearance(name) {
		return false
	}
	return slices.ContainsFunc(cookies.SetBy(c.Refusal.Doc.Header), func(set *http.Cookie) bool {
		isIt := func(sent *http.Cookie) bool {
			return sent.Name == name && sent.Value == set.Value
		}
		return set.Name == name && slices.ContainsFunc(c.Cookies, isIt) && !slices.ContainsFunc(c.Refusal.Cookies, isIt)
	})
}
