package explain

import (
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// asUnknown leaves a value to the caller: in the vault if it looks secret, and otherwise as an input.
func asUnknown(s decode.Sample) Explanation {
	if s.Place != decode.InPath &&
		(sensitive.IsSecretName(s.Name) || s.Place == decode.InHeader || (sensitive.HoldsToken(s.Value) && !decode.IDNames.In(s.Name) && !s.Varies())) &&
		!decode.CursorNames.In(s.Name) {
		const evidence = "its source is unknown, and it looks secret"
		if s.Series[0].Example.HoldsData(s.Name) {
			return Need{Kind: NeedsSecret, Sample: s}.explained(evidence).withoutSource()
		}
		name := decode.Identifier(s.Name, "secret")
		if name == "basic" || name == "username" {
			name += "_value"
		}
		return because(evidence, s.Ref(template.Vault, name)).withoutSource()
	}
	asked := Need{Kind: NeedsInput, Sample: s, Input: skill.Input{Required: true}}
	return asked.explained("its source is unknown, so the caller gives it").withoutSource()
}
