package plan

import (
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

const maxVisits = 2

// visit returns the plain page that gave the guest cookies which the plan's requests carry, but do not get themselves.
func (p *plan) visit() []skill.Step {
	calls := p.steps.calls()
	first := calls[0]
	// A write or a sign-in would always pay for the visit, and a page that opens one gives the cookies itself.
	if (p.writes() || p.hasSignIn()) && first.Method == http.MethodGet && first.Doc.Format() == skill.HTML {
		return nil
	}
	got, wanted := map[string]bool{}, map[string]bool{}
	for _, c := range calls {
		for _, cookie := range c.Cookies {
			wanted[cookie.Name] = wanted[cookie.Name] || !got[cookie.Name]
		}
		for _, name := range c.Sets {
			got[name] = true
		}
	}
	var steps []skill.Step
	for _, c := range first.Example.Calls[:first.Index] {
		if len(steps) == maxVisits || !c.ReadsByItself() || !slices.ContainsFunc(c.Sets, func(name string) bool { return wanted[name] }) ||
			c.Before(p.Outcome) == nil {
			continue
		}
		apart := newPlan(decode.Series{c})
		step := *apart.add(c.Before(p.Outcome))
		if len(apart.steps) == 1 && len(step.Uses(template.Input))+len(step.Uses(template.Vault)) == 0 && !c.Opaque && !c.NamesHoldData(&step) {
			steps = append(steps, step)
			for _, name := range c.Sets {
				delete(wanted, name)
			}
		}
	}
	return steps
}
