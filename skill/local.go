package skill

// Local is what one machine knows about its copy of a skill. It is no part of the format: it is never
// marshalled with the skill and does not change its digest. An agent's home stores it beside the skill.
type Local struct {
	// Effects is what this machine knows of whether the skill reads or writes.
	Effects LocalEffects `json:"effects,omitzero"`
	// Provenance is set for a skill that was learned here. Any other came as a shape, and is all shareable.
	Provenance *Provenance `json:"provenance,omitempty"`
	// Recorded holds, for the moment of learning, the sign-in's values that belong in the vault. It is never stored.
	Recorded []RecordedSecret `json:"-"`
}

// A RecordedSecret is a value that a recording signed in with, under the name that the skill asks the vault for.
type RecordedSecret struct{ Origin, Name, Value string }
