package skill

// Local is what one machine knows about its copy of a skill. It is no part of the format: it is never
// marshalled with the skill and does not change its digest. An agent's home stores it beside the skill.
type Local struct {
	// Effects is what this machine knows of whether the skill reads or writes.
	Effects LocalEffects `json:"effects,omitzero"`
}
