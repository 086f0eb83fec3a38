package explain

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

func asUsername(_ Situation, s decode.Sample) (Explanation, bool) {
	ok := s.Every(func(c *decode.Call, value string) bool {
		return value != "" && slices.Contains(c.Example.Usernames, value)
	})
	// A user called admin does not make /admin a variable, unless the site's answers say so.
	if ok && s.Place == decode.InPath && decode.CommonAccounts[s.Value] && !sensitive.IsPersonalName(strings.TrimSuffix(s.Name, "s")) {
		return Explanation{}, false
	}
	return because("it is the name that signed in", s.Ref(template.Vault, "username")), ok
}
