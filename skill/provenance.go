package skill

// A Place is a part of a skill that can hold literal text.
type Place string

// The places. Text in the first six is sent to the site, and an input can replace it.
const (
	InPath   Place = "path"
	InQuery  Place = "query"
	InHeader Place = "header"
	InBody   Place = "body"
	// InName is the name of a parameter, or a key of a JSON body.
	InName Place = "name"
	// InDocument is the text of a GraphQL document around its strings and numbers.
	InDocument Place = "document"
	// InDefault is the default of an optional input.
	InDefault Place = "default"
	// InProse is a part of the description that names a value which a recording sent and the skill does not hold.
	InProse Place = "description"
	// InField is the name of a field of the answer.
	InField Place = "field"
	// InFixed is a name that no input can replace: in a selector, a host, a header's name or XML markup.
	InFixed Place = "fixed"
)

// A Constant is a piece of literal text that a skill took from a recording.
type Constant struct {
	Place Place `json:"place"`
	// Name is the parameter, key or input that has the value. It is empty in the places that have none.
	Name  string `json:"name,omitempty"`
	Value string `json:"value"`
}

// A Standing says whether a constant may leave the machine. Only a Shareable one does.
type Standing string

// The standings.
const (
	// Shareable is the same for every user: protocol, a flag, or the site's own vocabulary.
	Shareable Standing = "shareable"
	// Unknown has no known origin. It is settled by finding it in the pages that the site gives a guest, or by the person.
	Unknown Standing = "unknown"
	// Doubtful was found in a signed-in page, where the site's words and the account's data look alike.
	Doubtful Standing = "doubtful"
	// Private was typed, or is data from a signed-in response, a cookie or storage.
	Private Standing = "private"
)

// An Assessment is what is known of one constant's origin.
type Assessment struct {
	Constant
	Standing Standing `json:"standing"`
	// Evidence says why, in plain words.
	Evidence string `json:"evidence"`
}

// Contested is the evidence for a value that may as well be the site's word as the user's data. A calendar's page sends
// name="VEVENT" because its code says so, and the user's calendars hold that word too. No look can settle such a value.
// Stored skills hold this text, so it must not be reworded.
const Contested = "it came from a signed-in response, but the site's public code also writes it in this place"

// IsContested reports whether the value counts as private until the person keeps it by name.
func (a Assessment) IsContested() bool { return a.Standing == Doubtful && a.Evidence == Contested }

// Provenance says where the constants of a learned skill came from.
// A constant with no assessment is Unknown, unless its form alone shows it to be protocol, a flag or a name.
type Provenance struct {
	Assessments []Assessment `json:"assessments,omitempty"`
	// Taught lists the inputs that the teacher named. Learning named the others after text in a recording.
	Taught []string `json:"taught,omitempty"`
	// Scripts are the addresses of the recorded pages' scripts, in which a guest may find the site's vocabulary.
	Scripts []string `json:"scripts,omitempty"`
	// FromEarlierRelease marks a skill that was stored with no provenance, and with an id made from all its constants.
	FromEarlierRelease bool `json:"from_earlier_release,omitempty"`
}
