package skill

import "errors"

// Local is what one machine knows about its copy of a skill. It is no part of the format: it is never
// marshalled with the skill and does not change its digest. An agent's home stores it beside the skill.
type Local struct {
	// Effects is this machine's evidence of whether the skill reads or writes. Package effects judges it.
	Effects LocalEffects `json:"effects,omitzero"`
	// Provenance is set for a skill that was learned here. Package sharing uses it to decide which values may leave.
	// Any other skill arrived as a shape, so all of its values may be shared.
	Provenance *Provenance `json:"provenance,omitempty"`
	// Why has the evidence for each request of a skill that was learned here.
	Why []StepReason `json:"why,omitempty"`
	// Witnesses tell whether a saved session is still alive. They are requests that no step makes, so a skill from
	// elsewhere cannot name any.
	Witnesses []Witness `json:"witnesses,omitempty"`
	// Offered names the inputs that the recordings show to be a search, a filter or a link to a record. Only those
	// may be sent values of Wayfare's own.
	Offered []string `json:"offered,omitempty"`
	// Exact names those of Offered for which the site was seen to refuse a value that it does not know.
	Exact []string `json:"exact,omitempty"`
	// Proof is what the site showed when this version was last tried with other values.
	Proof ReadProof `json:"proof,omitzero"`
	// Corrections are the user's changes.
	Corrections Corrections `json:"corrections,omitzero"`
	// Recorded carries the sign-in's values from learning to the vault. It is never stored.
	Recorded []RecordedSecret `json:"-"`
}

// A RecordedSecret is a value that a recording signed in with, under the name that the skill asks the vault for.
type RecordedSecret struct{ Origin, Name, Value string }

// LocalEffects is the evidence about a skill's effect that stays on one machine.
type LocalEffects struct {
	// Taught says that the skill was learned here, so its sign-in steps were seen to open a session.
	Taught bool `json:"taught,omitempty"`
	// Intent is the teacher's own wording of the task.
	Intent    string    `json:"intent,omitempty"`
	Statement Statement `json:"statement,omitzero"`
	// Recorded is the recordings' evidence that a step writes. It may quote their pages.
	Recorded []StepFinding `json:"recorded,omitempty"`
	// Inherited is the evidence against an earlier version, or a like skill, that a change would have taken away.
	Inherited []Finding `json:"inherited,omitempty"`
	// Labelled says that the skill's Write label was set only to pass the evidence above on to other machines.
	// The label is then no further evidence here.
	Labelled bool `json:"labelled,omitempty"`
}

// What a Statement can say.
const (
	SaysRead  = "read"
	SaysWrite = "write"
)

// A Statement is what a teacher or a user says that a skill does. "Write" is always believed.
// "Read" settles what the evidence leaves open, and overrules evidence of a write only if a person said it.
type Statement struct {
	// Says is SaysRead or SaysWrite, or empty if nobody has said.
	Says string `json:"says,omitempty"`
	// ByPerson is set only where a person, and not a model, is known to have said it.
	ByPerson bool `json:"by_person,omitempty"`
}

// Check returns an error unless the statement is empty, SaysRead or SaysWrite.
func (s Statement) Check() error {
	if s.Says != "" && s.Says != SaysRead && s.Says != SaysWrite {
		return errors.New(`the effect must be "read" or "write"`)
	}
	return nil
}

// A Finding is one piece of evidence that a request writes.
type Finding struct {
	Weight Weight `json:"weight"`
	Text   string `json:"text"`
}

// A StepFinding is a Finding about the step at an index of Steps.
type StepFinding struct {
	Step int `json:"step"`
	Finding
}

// A Weight says how strong a finding is, and so who can overrule it.
type Weight int

// The weights. Homes store them, so their numbers must not change.
const (
	// Hint is overruled by a teacher's intent that plainly reads.
	Hint Weight = 1
	// Doubt is overruled by anybody's statement that the skill reads.
	Doubt Weight = 2
	// Proof is overruled only by a person's statement.
	Proof Weight = 3
)
