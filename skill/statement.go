package skill

import (
	"errors"
	"slices"
)

// What a Statement can say.
const (
	SaysRead  = "read"
	SaysWrite = "write"
)

// A Statement is a teacher's or a user's word on what a skill does. "Write" is always believed.
// "Read" settles what the evidence leaves open, and overrules evidence of a write only if a person said it.
type Statement struct {
	// Says is SaysRead or SaysWrite, or empty if nobody has said.
	Says string `json:"says,omitempty"`
	// ByPerson is set only where a person, and not a model, is known to have said it.
	ByPerson bool `json:"by_person,omitempty"`
}

// Check refuses a statement that says anything else.
func (s Statement) Check() error {
	if s.Says != "" && s.Says != SaysRead && s.Says != SaysWrite {
		return errors.New(`the effect must be "read" or "write"`)
	}
	return nil
}

// LocalEffects is the evidence about a skill's effect that stays on one machine.
type LocalEffects struct {
	// Taught says that the skill was learned here, so its sign-in was seen to be one.
	Taught bool `json:"taught,omitempty"`
	// Intent is the teacher's own wording of the task.
	Intent    string    `json:"intent,omitempty"`
	Statement Statement `json:"statement,omitzero"`
	// Recorded is what the recordings showed against a step being a read. It may quote their pages.
	Recorded []StepFinding `json:"recorded,omitempty"`
	// Labelled says that the skill's Write label only passes on to others what is known here.
	Labelled bool `json:"labelled,omitempty"`
}

// A StepFinding is about the step at an index of Steps.
type StepFinding struct {
	Step int `json:"step"`
	Finding
}

// Stating returns a copy of the skill with a statement in place of any earlier one.
func (s *Skill) Stating(statement Statement) *Skill {
	stated := *s
	if stated.Local.Effects.Statement = statement; s.Local.Effects.Taught {
		stated.LabelForOthers()
	}
	return &stated
}

// LabelForOthers sets the Write label if only what is known here shows that a step may write.
// Whoever gets the skill has none of that evidence, and would otherwise take the step for a read.
func (s *Skill) LabelForOthers() {
	if s.Write && !s.Local.Effects.Labelled {
		return
	}
	s.Write = false
	elsewhere := *s
	elsewhere.Local.Effects = LocalEffects{}
	here, there := s.judge(), elsewhere.judge()
	sameSteps := slices.EqualFunc(here.steps, there.steps, func(ours, theirs Verdict) bool {
		return ours.Effect == Reads || theirs.Effect != Reads
	})
	s.Write = !sameSteps || here.Effect == Writes && there.Effect != Writes
	s.Local.Effects.Labelled = s.Write
}

// AsTaughtEarlier marks a skill that an earlier release learned on this machine, and that has no local evidence.
// Its description is its teacher's intent, unless learning wrote it.
func (s *Skill) AsTaughtEarlier() {
	if s.Local.Effects.Taught = true; !s.isDescribedByItsRoute() {
		s.Local.Effects.Intent = s.Description
	}
}
