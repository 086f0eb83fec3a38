package effects

import (
	"slices"

	"github.com/wayfare-market/wayfare/skill"
)

// WithStatement returns a copy of the skill with a statement in place of any earlier one.
func WithStatement(s *skill.Skill, statement skill.Statement) *skill.Skill {
	stated := *s
	if stated.Local.Effects.Statement = statement; s.Local.Effects.Taught {
		LabelForOthers(&stated)
	}
	return &stated
}

// LabelForOthers sets the Write label if only what is known here shows that a step may write.
// A buyer or a market has none of that evidence, and would otherwise take the step for a read.
func LabelForOthers(s *skill.Skill) {
	if s.Write && !s.Local.Effects.Labelled {
		return
	}
	s.Write = false
	elsewhere := *s
	elsewhere.Local.Effects = skill.LocalEffects{}
	here, there := judge(s), judge(&elsewhere)
	sameSteps := slices.EqualFunc(here.steps, there.steps, func(ours, theirs Verdict) bool {
		return ours.Effect == Reads || theirs.Effect != Reads
	})
	s.Write = !sameSteps || here.Effect == Writes && there.Effect != Writes
	s.Local.Effects.Labelled = s.Write
}

// MarkTaughtEarlier marks a skill that an earlier release learned on this machine, and that has no local evidence.
// Its description is its teacher's intent, unless learning wrote it.
func MarkTaughtEarlier(s *skill.Skill) {
	if s.Local.Effects.Taught = true; !isDescribedByItsRoute(s) {
		s.Local.Effects.Intent = s.Description
	}
}
