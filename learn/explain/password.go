package explain

import (
	"net/http"

	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// asPassword keeps a password out of the skill, also where it signs nothing in.
func asPassword(_ Situation, s decode.Sample) (Explanation, bool) {
	v := decode.SentValue{Call: s.Series[0], Field: s.Name, Value: s.Value}
	isPassword := classify.InPasswordField(v) || sensitive.MayBeSignInPassword(s.Name) && s.Series[0].Method != http.MethodGet
	if s.Place == decode.InPath || decode.IsFlagOrEmpty(s.Value) || !isPassword {
		return Explanation{}, false
	}
	return because("it is a password", s.Ref(template.Vault, decode.Identifier(s.Name, "secret"))).withoutSource(), true
}
