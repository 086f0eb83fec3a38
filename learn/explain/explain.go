// Package explain says where each value of a request comes from, and gives the evidence.
//
// An explainer is a pure function in a file of its own, with one line in explainers. Its explanation must hold in
// every recording.
package explain

import (
	"github.com/wayfare-market/wayfare/learn/decode"
)

// An explainer says where a value comes from, or declines. It is pure: what it wants from the plan, it returns as needs.
type explainer func(Situation, decode.Sample) (Explanation, bool)

// explainers lists the surest explanations first. The first that holds in every recording is taken.
func explainers() []explainer {
	return []explainer{
		asList,
		asCredential,
		asFramework,
		asVersion,
		asNestedJSON,
		asNestedURL,
		asEditedText,
		asFirstHit,
		asPicked,
		asEnum,
		asInput,
		asRecordField,
		asUsername,
		asHandout,
		asCookie,
		asClock,
		asCallback,
		asSearched,
		asBinding,
		asTicked,
		asAccountID,
		asHit,
		asStem,
		asPublicKey,
		asScriptID,
		asCorrelation,
		asPassword,
		asOption,
		asNew,
		asCode,
		asFollowed,
		asParts,
		asEmbedded,
		asUnlocated,
		asUnreadVersion,
		asConstant,
		asChosen,
		asLocalValue,
	}
}

// A Situation is what an explainer may know of the plan that it explains a value for.
type Situation struct {
	// Outcome is the request whose response holds the answer.
	Outcome decode.Series
	// Surveying means that no task was given, and that every data route becomes a skill.
	Surveying bool
	// Variables are the positions of the outcome's variable path segments, in a survey.
	Variables []int
	// Seeking names the inputs that reached no request. A value that never varied may be the id of a row that one picks.
	Seeking []string
	// Spare names the inputs that nothing needed even so. They may describe a row that other inputs pick.
	Spare []string
	// Planned reports whether a call is already a step. A source that costs no further request is preferred.
	Planned func(*decode.Call) bool
	// Writing means that the task is a write.
	Writing bool
	// Trail keeps what is known of how the inputs led to the earlier requests.
	Trail *Trail
}

// Value explains a sample. A value that no explainer can account for is left to the caller, and never guessed.
func (in Situation) Value(s decode.Sample) Explanation {
	for _, explain := range explainers() {
		if found, ok := explain(in, s); ok {
			return found
		}
	}
	return asUnknown(s)
}
