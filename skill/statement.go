package skill

// A Statement is a teacher's or a user's word on what a skill does.
type Statement struct {
	// Says is "read" or "write", or empty if nobody has said.
	Says string `json:"says,omitempty"`
	// ByPerson is set only where a person, and not a model, is known to have said it.
	ByPerson bool `json:"by_person,omitempty"`
}

// LocalEffects is the evidence about a skill's effect that stays on one machine.
type LocalEffects struct {
	// Taught says that the skill was learned here, so its sign-in was seen to be one.
	Taught bool `json:"taught,omitempty"`
	// Intent is the teacher's own wording of the task.
	Intent    string    `json:"intent,omitempty"`
	Statement Statement `json:"statement,omitzero"`
}
