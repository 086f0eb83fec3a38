// Package plan chooses the requests that do a task, has their values explained, and puts the skill together.
package plan

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/answer"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/explain"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/template"
)

// calls returns the plan's calls in order.
func (steps stepsByCall) calls() []*decode.Call {
	return slices.SortedFunc(maps.Keys(steps), func(a, b *decode.Call) int { return a.Index - b.Index })
}

// A plan is the steps that lead to one outcome. It grows backwards: explaining
// a step's values adds the steps that produce them.
type plan struct {
	explain.Situation
	steps  stepsByCall
	inputs []skill.Input
	// unexplained counts the values that have no known source.
	unexplained int
	// localValues are the constants that look like data, and not like the site's vocabulary.
	localValues []string
	names       skill.Names
	// added and made give the same recorded value the same placeholder again.
	added, made map[string]string
	result      skill.Outcome
	reasons     reasons
	// chosen marks the steps that are sent for what they leave in the session.
	chosen map[*decode.Call]bool
	// handouts are the bindings that a step takes from its own refusal, which are found before the step is made.
	handouts map[*decode.Call][]skill.Binding
}

// stepsByCall holds the steps of a plan, each under the first call of its series.
type stepsByCall map[*decode.Call]*skill.Step

func newPlan(outcome decode.Series) *plan {
	p := &plan{
		steps: stepsByCall{}, reasons: reasons{}, names: skill.Names{}, added: map[string]string{}, made: map[string]string{},
	}
	p.Situation = explain.Situation{Outcome: outcome, Planned: func(c *decode.Call) bool { return p.steps[c] != nil }}
	p.Trail, p.chosen = explain.NewTrail(outcome[0].Example), map[*decode.Call]bool{}
	for _, name := range outcome[0].Example.InputNames() {
		p.names[name] = true
		in := skill.Input{Name: name, Type: skill.TypeString, Required: true}
		if slices.Contains(outcome[0].Example.Lists, name) {
			in.Type = skill.TypeArray
		}
		p.inputs = append(p.inputs, in)
	}
	return p
}

// build adds the sign-in, then the series in order.
func (p *plan) build(series ...decode.Series) {
	if l := p.Outcome[0].Example.Login; l != nil && l.Call.Index < p.Outcome[0].Index {
		for _, c := range l.Calls() {
			// A later recording may have been signed in already.
			signIn := c.Before(p.Outcome)
			if signIn == nil {
				signIn = decode.Series{c}
			}
			p.add(signIn)
		}
	}
	for _, t := range series {
		p.add(t)
	}
}

// add returns the step for a series, and explains it if it is new.
func (p *plan) add(t decode.Series) *skill.Step {
	if step := p.steps[t[0]]; step != nil {
		return step
	}
	samples := t.Samples()
	step := t[0].Step(func(decode.Slot) (skill.Pair, bool) {
		s := samples[0]
		samples = samples[1:]
		return p.pair(s)
	})
	sendAsPage(p, t, &step)
	step.Errors = answer.ErrorShapes(t)
	if !p.Outcome.SignsIn(t[0]) {
		step.Accepted = answer.HowAccepted(t)
	}
	p.steps[t[0]] = &step
	p.addWait(t, &step)
	return &step
}

// uses reports whether an input reaches a request or, with picks, chooses a row for one.
func (steps stepsByCall) uses(name string, picks bool) bool {
	for _, step := range steps {
		texts := []string{step.Path}
		pairs := slices.Concat(step.Query, step.Headers)
		if step.Body != nil {
			texts, pairs = append(texts, step.Body.Text), append(pairs, step.Body.Fields...)
		}
		for _, pair := range pairs {
			texts = append(texts, pair.Name, pair.Value)
		}
		for _, condition := range step.Conditions() {
			if picks {
				texts = append(texts, condition.Equals)
			}
		}
		for _, binding := range step.Bind {
			for _, match := range binding.From.Where {
				if picks {
					texts = append(texts, match.Value)
				}
			}
		}
		if slices.ContainsFunc(
			template.Refs(strings.Join(texts, " ")),
			func(r template.Ref) bool { return r.Scope == template.Input && r.Name == name },
		) {
			return true
		}
	}
	return false
}

func (p *plan) writes() bool {
	for c := range p.steps {
		if c.Writes && !p.Outcome.SignsIn(c) {
			return true
		}
	}
	return false
}

// skill puts the plan together.
func (p *plan) skill(description string) (*skill.Skill, error) {
	s := &skill.Skill{Format: skill.Format, Inputs: p.inputs, Outcome: p.result}
	for _, c := range p.steps.calls() {
		if c.Opaque {
			return nil, refusal.New(refusal.CodeUnsupported, "%s sends bytes that are not text, which a skill cannot hold: "+
				"if they are a file, record the task again and name that file as an input", requestName(c))
		}
		if c.NamesHoldData(p.steps[c]) {
			return nil, refusal.New(refusal.CodeUnsupported, "%s has an id, an input or a personal value in a name, a JSON key or "+
				"XML markup, which a skill cannot hold: record the task by another control, if the site has one", requestName(c))
		}
		if p.Outcome.SignsIn(c) {
			s.SignIn = append(s.SignIn, *p.steps[c])
		} else {
			s.Steps = append(s.Steps, *p.steps[c])
		}
	}
	last := &s.Steps[len(s.Steps)-1]
	last.Guards = append(answer.GuardsFor(p.Outcome, p.result), answer.Acceptance(p.Outcome)...)
	s.Site = last.Site()
	describeRespelt(s)
	s.Description = cmp.Or(withoutTyped(p.Outcome, description), describe(*last, effects.MayWrite(s)))
	s.Name = skill.NameFor(s.Description)
	return s, nil
}

var versionWord = lazyregexp.New(`^(api|v?\d+|json|xml|php|graphql)$`)

func describe(step skill.Step, writes bool) string {
	path := template.Rewrite(step.Path, func(template.Ref) string { return "" })
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	subject := slices.DeleteFunc(words.Of(path+" "+step.Operation()), versionWord().MatchString)
	verb := "Read"
	if writes {
		verb = "Send"
	}
	text := verb + " " + cmp.Or(strings.Join(subject, " "), "the top page")
	if refs := template.Refs(step.Path); len(refs) > 0 {
		text += " by " + refs[len(refs)-1].Name
	}
	return text
}
