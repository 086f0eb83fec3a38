package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// reasons collects the evidence for a plan's steps, each under the first call of its series.
type reasons map[*decode.Call]*skill.StepReason

func (r reasons) of(series decode.Series) *skill.StepReason {
	if r[series[0]] == nil {
		r[series[0]] = &skill.StepReason{}
	}
	return r[series[0]]
}

// step notes why a request is in the plan. The evidence is a sentence that quotes no recorded value.
func (r reasons) step(series decode.Series, evidence string) {
	if reason := r.of(series); !slices.Contains(reason.Evidence, evidence) {
		reason.Evidence = append(reason.Evidence, evidence)
	}
}

// value notes why a slot is filled from a template.
func (r reasons) value(s decode.Sample, text string, evidence []string) {
	where := string(s.Place) + " " + s.Name
	switch {
	case s.Place == decode.InPath:
		where = "path segment " + strconv.Itoa(s.Nth+1)
	case s.Series[0].Example.HoldsData(s.Name) || s.With(s.Names).Varies():
		where = string(s.Place) + " " + s.Label()
	}
	reason := r.of(s.Series)
	reason.Values = append(reason.Values, skill.ValueReason{Where: where, Template: text, Evidence: slices.Compact(evidence)})
}

// repoint follows a value whose source was changed after it had been explained.
func (r reasons) repoint(from, to template.Source, evidence string) {
	for _, reason := range r {
		for i, value := range reason.Values {
			moved := template.Repoint(value.Template, func(source template.Source) template.Source {
				if source == from {
					return to
				}
				return source
			})
			if moved != value.Template {
				reason.Values[i].Template, reason.Values[i].Evidence = moved, []string{evidence}
			}
		}
	}
}

// why returns the evidence for each of the finished skill's requests.
func (p *plan) why(s *skill.Skill) (all []skill.StepReason) {
	for _, step := range s.Visit {
		all = append(all, skill.StepReason{
			Request: requestLine(step), Evidence: []string{"it set a guest's cookie that the later requests carried"},
		})
	}
	for _, c := range p.steps.calls() {
		series, step := decode.Series{c}, p.steps[c]
		if step.Handout != 0 {
			p.reasons.step(series, "the site refused it and handed out a token, and the page sent it again with that")
		}
		if step.Hosted {
			p.reasons.step(series, "it goes to a service on another site, which gave the page its answer")
		}
		if slices.ContainsFunc(step.Bind, func(b skill.Binding) bool { return !b.InRefusal }) {
			p.reasons.step(series, "a later request sends what its response gave: "+strings.Join(bindingNames(*step), ", "))
		}
		switch {
		case p.Outcome.SignsIn(c):
			p.reasons.step(series, "it is part of the sign-in")
		case c.Writes:
			p.reasons.step(series, "nothing shows that it only reads, so it may be the task's write")
		}
		if c == p.Outcome[0] {
			p.reasons.step(series, p.outcomeEvidence())
		}
		reason := *p.reasons.of(series)
		reason.Request = requestLine(*step)
		all = append(all, reason)
	}
	for _, step := range s.Refresh {
		all = append(all, skill.StepReason{Request: requestLine(step), Evidence: []string{"the page renewed its session with it"}})
	}
	return all
}

func (p *plan) outcomeEvidence() string {
	switch {
	case p.Surveying:
		return "it is one of the site's data routes"
	case p.Outcome[0].Example.Answer == "":
		return "no answer was given, and its response is the likeliest"
	case len(p.Outcome) == 1:
		return "its response holds the answer, in the one recording"
	default:
		return "its response holds the answer, in all " + strconv.Itoa(len(p.Outcome)) + " recordings"
	}
}

func requestLine(step skill.Step) string { return step.Method + " " + step.Origin + step.Path }

func bindingNames(step skill.Step) (names []string) {
	for _, binding := range step.Bind {
		names = append(names, binding.Name)
	}
	return names
}
