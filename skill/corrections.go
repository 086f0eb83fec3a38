package skill

// Corrections are what the user has changed in a skill. They are kept so that they can be made again in a version that
// is learned or delivered later.
type Corrections struct {
	// Original is the skill as it was learned or delivered.
	Original *Skill `json:"original,omitempty"`
	// Made are in the order in which they were made.
	Made []Correction `json:"made,omitempty"`
	// Lost are those that did not fit the latest version that was learned or delivered.
	Lost []Correction `json:"lost,omitempty"`
}

// A CorrectionKind says what a Correction changes, and which of its members it uses.
type CorrectionKind string

// The kinds. Homes store them.
const (
	// RenameInputs maps old names to new ones in Names.
	RenameInputs CorrectionKind = "rename_inputs"
	// AlignInputs is a RenameInputs that the user did not ask for. If a task is taught again under its corrected names,
	// it restores the names that the corrections after it expect.
	AlignInputs CorrectionKind = "align_inputs"
	// RenameFields maps the paths of Outcome.Fields to new names in Names.
	RenameFields CorrectionKind = "rename_fields"
	// MakeConstant puts Value in the place of the input Name.
	MakeConstant CorrectionKind = "make_constant"
	// MakeInput puts the input Name in the place of Constants, which all have one value.
	MakeInput CorrectionKind = "make_input"
	// Describe makes Value the description.
	Describe CorrectionKind = "describe"
	// ChooseAnswer changes what differs between Before and After, which was learned with Assessments.
	ChooseAnswer CorrectionKind = "choose_answer"
	// EditFile changes what differs between Before and After, which the user wrote.
	EditFile CorrectionKind = "edit_file"
)

// A Correction is one change to a skill.
type Correction struct {
	Kind        CorrectionKind    `json:"kind"`
	Name        string            `json:"name,omitempty"`
	Value       string            `json:"value,omitempty"`
	Names       map[string]string `json:"names,omitempty"`
	Constants   []Constant        `json:"constants,omitempty"`
	Before      *Skill            `json:"before,omitempty"`
	After       *Skill            `json:"after,omitempty"`
	Assessments []Assessment      `json:"assessments,omitempty"`
}

// Uncorrected returns the skill as it was learned or delivered. Only its format is known, and not its Local.
func (s *Skill) Uncorrected() *Skill {
	if original := s.Local.Corrections.Original; original != nil {
		return original
	}
	return s
}
