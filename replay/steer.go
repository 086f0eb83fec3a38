package replay

import (
	"cmp"

	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/template"
)

// WritesWith reports whether a call with these inputs must be treated as a write. That is so for a skill that
// is not shown to read, and for a read whose operation the inputs change, as "delete" does in /items/7/${input.tab}.
func (p *Prepared) WritesWith(inputs map[string]string) bool {
	return p.writes || p.steeredBy(inputs, nil) != ""
}

// steeredBy says how the values turn one of a read's steps into a write. It is empty if they do not.
func (p *Prepared) steeredBy(inputs, bound map[string]string) string {
	for _, steps := range [][]preparedStep{p.opening, p.main} {
		for _, step := range steps {
			if how := step.steeredBy(inputs, bound); how != "" {
				return how
			}
		}
	}
	return ""
}

func (s preparedStep) steeredBy(inputs, bound map[string]string) string {
	if !s.steerable {
		return ""
	}
	value := func(scope, name string) string {
		if scope == template.Input {
			return inputs[name]
		}
		return bound[name]
	}
	how := effects.SteeredToWrite(s.Step, value)
	// Any one item of a list may be the command.
	for _, ref := range s.lists {
		for _, item := range template.Items(value(ref.Scope, ref.Name)) {
			how = cmp.Or(how, effects.SteeredToWrite(s.Step, func(scope, name string) string {
				if scope == ref.Scope && name == ref.Name {
					return item
				}
				return value(scope, name)
			}))
		}
	}
	if how == "" {
		return ""
	}
	return label(s.Step) + " would change something, since " + how
}

// checkConfirmed stops, before anything is sent, a call that may write and is not confirmed.
func (x *run) checkConfirmed() error {
	how := x.steeredBy(x.call.Inputs, nil)
	x.steered = how != ""
	switch {
	case x.call.Confirm:
		return nil
	case x.unproven:
		f := fail(CodeConfirmRequired, "this skill is not shown to only read, so it may change something on %s", x.skill.Site)
		f.next = advice.Textf("%s", advice.Remedy{Kind: advice.StateRead, Skill: x.skill.ID})
		return f
	case x.writes:
		return fail(CodeConfirmRequired, "this skill changes something on %s", x.skill.Site)
	case x.steered:
		return fail(CodeConfirmRequired, "%s", how)
	}
	return nil
}

// withSteering returns the step marked as a write if this run's values make it one. It is called just before the step
// is sent, since a value from an earlier response is not known until then.
func (x *run) withSteering(step preparedStep) (preparedStep, error) {
	how := step.steeredBy(x.call.Inputs, x.bound)
	if how == "" {
		return step, nil
	}
	if !x.call.Confirm {
		return step, fail(CodeConfirmRequired, "%s", how)
	}
	x.steered, step.writes, step.repeatable = true, true, false
	return step, nil
}

// mayWrite is true of a skill that is not shown to read, and of a read that this run's values have made a write.
func (x *run) mayWrite() bool { return x.writes || x.steered }
