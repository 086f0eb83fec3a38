package plan

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/explain"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/skill/template"
)

// addWait gives a step what its series waited for, and adds the steps that must come before it.
func (p *plan) addWait(t decode.Series, step *skill.Step) {
	wait := t[0].Wait
	for i, earlier := range wait.After {
		var series decode.Series
		for _, c := range t {
			if len(c.Wait.After) == len(wait.After) {
				series = append(series, c.Wait.After[i])
			}
		}
		if len(series) < len(t) {
			series = earlier.Before(t)
		}
		// Classifying may have removed the call from its example.
		if series != nil && slices.Contains(earlier.Example.Calls[:t[0].Index], earlier) {
			p.add(series)
			p.reasons.step(series, "a later step waits for what it starts, or is sent once it has ended")
		}
	}
	if wait.Poll != nil {
		poll := *wait.Poll
		step.Poll = &poll
	}
	if wait.Receive == nil {
		return
	}
	receive := *wait.Receive
	for i, s := range t.TieSamples() {
		if explanation := p.Value(s); isUsableTie(explanation) {
			receive = wait.Ties[i].AddedTo(receive, p.fulfil(explanation))
		}
	}
	step.Receive = &receive
}

// awaitedTexts returns the recorded names and states that a skill's steps wait for.
func awaitedTexts(s *skill.Skill) (texts []string) {
	var waiting skill.Skill
	for _, step := range s.Requests() {
		waiting.Steps = append(waiting.Steps, skill.Step{Poll: step.Poll, Receive: step.Receive})
	}
	for _, c := range sharing.Constants(&waiting) {
		texts = append(texts, c.Value)
	}
	return texts
}

// checkWaits refuses a skill that waits for a recorded input. It would work for no other, and would give that one away.
func checkWaits(t decode.Series, s *skill.Skill) error {
	texts := awaitedTexts(s)
	for _, name := range t[0].Example.InputNames() {
		value := t[0].Example.Inputs[name]
		differs := slices.ContainsFunc(t, func(c *decode.Call) bool { return !strings.EqualFold(c.Example.Inputs[name], value) })
		holdsIt := func(text string) bool { return strings.Contains(decode.AsPhrase(text), decode.AsPhrase(value)) }
		if !differs && slices.ContainsFunc(texts, holdsIt) {
			return refusal.New(refusal.CodeUnsupported, "the sign that the answer has come holds the input %s: "+
				"record the task again with another %s, and learn from both", name, name)
		}
	}
	return nil
}

// isUsableTie accepts a constant or a lone placeholder, and no secret.
func isUsableTie(e explain.Explanation) bool {
	refs := template.Refs(e.Template)
	if e.Unexplained > 0 || len(refs) == 0 {
		return e.Unexplained == 0
	}
	return e.Template == refs[0].String() && refs[0].Scope != template.Vault && refs[0].Scope != template.Cookie
}
