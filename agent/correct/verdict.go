package correct

import (
	"cmp"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/template"
)

// carriedFacts returns what this machine knew of the earlier version and is still true of the draft.
func carriedFacts(earlier, before *skill.Skill, d draft) skill.Local {
	local := earlier.Local
	renamed := func(names []string) (kept []string) {
		for _, name := range names {
			if name = cmp.Or(d.renamed[name], name); hasInput(d.Skill, name) {
				kept = append(kept, name)
			}
		}
		return kept
	}
	local.Offered, local.Exact, local.Why = renamed(local.Offered), renamed(local.Exact), reasonsAfter(local.Why, d)
	sendsAlike := sameRequests(before, d.Skill)
	if !sendsAlike && d.kind != skill.MakeConstant && d.kind != skill.MakeInput {
		// Only an input that was seen to be a search may be sent nonsense, and these may now go elsewhere.
		local.Offered, local.Exact = nil, nil
	}
	if answersAlike := sendsAlike && readsAlike(before.Outcome, d.Outcome); !answersAlike && local.Proof.Verdict != skill.Refuted {
		local.Proof = skill.ReadProof{}
	}
	if len(before.Steps) != len(d.Steps) || d.kind == skill.EditFile && !sameRoutes(before, d.Skill) {
		local.Effects.Recorded = nil
		for _, f := range earlier.Local.Effects.Recorded {
			for i, step := range d.Steps {
				if f.Step < len(before.Steps) && step.Route().Key() == before.Steps[f.Step].Route().Key() {
					local.Effects.Recorded = append(local.Effects.Recorded, skill.StepFinding{Step: i, Finding: f.Finding})
				}
			}
		}
	}
	// A label that the user has added is an author's.
	local.Effects.Labelled = local.Effects.Labelled && before.Write
	return local
}

// reasonsAfter keeps learning's evidence for the values that the draft still sends.
func reasonsAfter(reasons []skill.StepReason, d draft) (kept []skill.StepReason) {
	if d.kind == skill.EditFile || d.kind == skill.ChooseAnswer {
		return nil
	}
	for _, reason := range reasons {
		values := reason.Values
		reason.Values = nil
		for _, v := range values {
			isCurrent := true
			v.Template = template.Repoint(v.Template, func(from template.Source) template.Source {
				if from.Scope == template.Input {
					from.Name = cmp.Or(d.renamed[from.Name], from.Name)
					isCurrent = isCurrent && hasInput(d.Skill, from.Name)
				}
				return from
			})
			if madeInput := d.kind == skill.MakeInput && d.Inputs[len(d.Inputs)-1].Default == v.Template; isCurrent && !madeInput {
				reason.Values = append(reason.Values, v)
			}
		}
		kept = append(kept, reason)
	}
	return kept
}

// holdVerdict makes the draft at least as far from a read as the earlier version was. What was said to vouch for
// the earlier version's requests does not vouch for others.
func holdVerdict(earlier, before *skill.Skill, d draft, trust Trust) {
	was, local := earlier.Local.Effects, &d.Local.Effects
	local.Inherited, local.Recorded = slices.Clone(local.Inherited), slices.Clone(local.Recorded)
	if earlier.Write && !was.Labelled {
		d.Write, local.Labelled = true, false
	}
	if d.steered != "" {
		local.Inherited = append(local.Inherited, skill.Finding{Weight: skill.Proof, Text: d.steered})
	}
	sendsAlike := sameRequests(before, d.Skill)
	changesOnlyValues := trust == Own && d.kind != skill.EditFile && sameOperations(before, d.Skill)
	if !sendsAlike && !changesOnlyValues && d.kind != restored && effects.JudgeIntent(local.Intent).Reads {
		local.Intent = ""
	}

	// The evidence is compared without any statement, which may be dropped below, or withdrawn later.
	unstated := effects.WithStatement(earlier, skill.Statement{})
	local.Statement = skill.Statement{}
	old, now := effects.OfEachStep(unstated), effects.OfEachStep(d.Skill)
	for i := range min(len(before.Steps), len(d.Steps)) {
		oldStep, step := old[len(old)-len(before.Steps)+i], now[len(now)-len(d.Steps)+i]
		if len(before.Steps) == len(d.Steps) && oldStep.Effect.IsStricterThan(step.Effect) {
			local.Recorded = append(local.Recorded, skill.StepFinding{Step: i, Finding: inherited(oldStep)})
		}
	}
	verdict := effects.Of(unstated)
	if verdict.Effect.IsStricterThan(effects.Of(d.Skill).Effect) {
		local.Inherited = append(local.Inherited, inherited(verdict))
	}

	sameEvidence := slices.Equal(verdict.Evidence, effects.Of(d.Skill).Evidence)
	stillHolds := sameEvidence && (sendsAlike || changesOnlyValues && !was.Statement.ByPerson)
	if was.Statement.Says == skill.SaysWrite || stillHolds {
		local.Statement = was.Statement
	}
	if local.Taught {
		effects.LabelForOthers(d.Skill)
	}
}

func inherited(verdict effects.Verdict) skill.Finding {
	f := skill.Finding{Weight: skill.Doubt, Text: "an earlier version was not shown to read"}
	if verdict.Effect == effects.Writes {
		f = skill.Finding{Weight: skill.Proof, Text: "an earlier version wrote"}
	}
	return f
}

// sameRequests reports whether two versions, under the same names, send the same for the same inputs.
func sameRequests(a, b *skill.Skill) bool {
	return slices.EqualFunc(a.Requests(), b.Requests(), func(x, y skill.Step) bool {
		x.Description = y.Description
		return isSame(x, y)
	}) && len(a.Inputs) == len(b.Inputs) && !slices.ContainsFunc(a.Inputs, func(in skill.Input) bool {
		other, has := b.Input(in.Name)
		return !has || other.Default != in.Default
	})
}

func sameRoutes(a, b *skill.Skill) bool {
	return slices.EqualFunc(a.Requests(), b.Requests(), func(x, y skill.Step) bool { return x.Route().Key() == y.Route().Key() })
}

// sameOperations reports whether two versions call the same routes, and no change lets a value choose the operation.
func sameOperations(a, b *skill.Skill) bool {
	return sameRoutes(a, b) && slices.EqualFunc(a.Requests(), b.Requests(), func(x, y skill.Step) bool {
		return isSame(x, y) || !effects.Steerable(x) && !effects.Steerable(y)
	})
}
