package plan

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// refresh returns the step that renews the sign-in's tokens, and binds the refresh token that it needs.
func (p *plan) refresh(all classify.Accesses) []skill.Step {
	at := slices.IndexFunc(p.Outcome, func(c *decode.Call) bool { return all[c.Example].Renewal != nil })
	if at < 0 || !p.hasSignIn() {
		return nil
	}
	l, r := p.Outcome[0].Example.Login, all[p.Outcome[at].Example].Renewal
	signIn, kept := p.steps[l.Call], classify.RefreshTokenPath(l.Call)
	sendsToken := slices.ContainsFunc(r.Call.Slots, classify.IsRefreshToken)
	if signIn == nil || (sendsToken && kept == "") || (!l.HasPassword() && kept == "" && len(r.Call.Sets) == 0) {
		return nil
	}
	access := p.steps.boundInHeader(r.Header, signIn)
	if r.Header != "" && access == "" {
		return nil
	}
	name := p.names.Claim("refresh_token")
	apart := newPlan(decode.Series{r.Call})
	samples, usesKept := decode.Series{r.Call}.Samples(), false
	step := r.Call.Step(func(decode.Slot) (skill.Pair, bool) {
		s := samples[0]
		samples = samples[1:]
		scheme := decode.AuthScheme().FindString(s.Value)
		from := ""
		if l := r.Call.Example.Login; l != nil {
			from = classify.TokensIn(l.Call)[strings.TrimPrefix(s.Value, scheme)]
		}
		switch {
		case classify.IsRefreshToken(s.Slot) || (kept != "" && from == kept):
			usesKept = true
			return skill.Pair{Name: template.Literal(s.Name), Value: s.Text(scheme) + s.Ref(template.Bind, name)}, true
		case s.Place == decode.InHeader && s.Name == r.Header && scheme != "Basic ":
			return skill.Pair{Name: s.Name, Value: s.Text(scheme) + s.Ref(template.Bind, access)}, true
		default:
			return apart.pair(s)
		}
	})
	if len(apart.steps) > 0 || len(step.Uses(template.Input)) > 0 || r.Call.NamesHoldData(&step) {
		return nil
	}
	if access != "" {
		step.Bind = append(step.Bind, skill.Binding{Name: access, From: skill.Selector{In: skill.JSON, Path: r.Path}})
	}
	if usesKept {
		signIn.Bind = append(signIn.Bind, skill.Binding{Name: name, From: skill.Selector{In: skill.JSON, Path: kept}})
		if rotated := classify.RefreshTokenPath(r.Call); rotated != "" {
			step.Bind = append(step.Bind, skill.Binding{Name: name, From: skill.Selector{In: skill.JSON, Path: rotated}})
		}
	}
	return []skill.Step{step}
}

// boundInHeader returns the binding of a step that the plan sends in a header.
func (steps stepsByCall) boundInHeader(header string, producer *skill.Step) string {
	for _, c := range steps.calls() {
		for _, h := range steps[c].Headers {
			for _, ref := range template.Refs(h.Value) {
				if h.Name == header && ref.Scope == template.Bind &&
					slices.ContainsFunc(producer.Bind, func(b skill.Binding) bool { return b.Name == ref.Name }) {
					return ref.Name
				}
			}
		}
	}
	return ""
}
