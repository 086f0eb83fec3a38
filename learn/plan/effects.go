package plan

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// noteEffects gives the skill what its teacher said, and what its recordings showed, about its effect.
func (p *plan) noteEffects(s *skill.Skill) {
	taught := p.Outcome[0].Example.Teaching
	local := skill.LocalEffects{Taught: true, Statement: taught.Statement}
	// Without examples, only the first of several skills is for the intent.
	if !p.Surveying || s.Description == withoutTyped(p.Outcome, taught.Intent) {
		local.Intent = taught.Intent
	} else if taught.Intent != "" {
		local.Statement = skill.Statement{}
	}
	for i, c := range slices.DeleteFunc(p.steps.calls(), p.Outcome.SignsIn) {
		for _, finding := range c.Effect.Recorded {
			local.Recorded = append(local.Recorded, skill.StepFinding{Step: i, Finding: finding})
		}
	}
	s.Local.Effects = local
	effects.LabelForOthers(s)
}

// stepWrites returns, for each of the skill's Steps, whether it is treated as a write.
func stepWrites(s *skill.Skill) []bool {
	verdicts := effects.OfEachStep(s)
	var writes []bool
	for _, verdict := range verdicts[len(verdicts)-len(s.Steps):] {
		writes = append(writes, verdict.Effect != effects.Reads)
	}
	return writes
}

// treatAsWrite has the series' calls treated as writes, for a reason that only the task as a whole shows.
func treatAsWrite(t decode.Series, finding skill.Finding) {
	for _, c := range t {
		c.Writes, c.Effect.Recorded = true, append(c.Effect.Recorded, finding)
	}
}
