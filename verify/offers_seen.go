package verify

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// A Reached is a request that another value of an input would change.
type Reached struct {
	skill.Step
	// Offered says that a page shows it to be a search, a filter or a link to a record.
	Offered bool
}

// ReachedByInputs returns, for each of the DecidingInputs, the requests that another value would change, in order.
// It makes no request: the pages and their scripts are responses that the caller already has.
func ReachedByInputs(docs []*extract.Doc, s *skill.Skill, inputs map[string]string) map[string][]Reached {
	var seen guestPages
	seen.add(docs...)
	for _, p := range seen.pages {
		for _, doc := range docs {
			if slices.Contains(p.scriptFiles, doc.URL.String()) {
				p.readScript(doc.Text())
			}
		}
	}
	recorded, reached := outlines(s, inputs), map[string][]Reached{}
	for _, in := range DecidingInputs(s, inputs) {
		reached[in.Name] = nil
		for i, request := range outlines(s, with(inputs, in.Name, in.Nonsense(inputs[in.Name]))) {
			if request.key != recorded[i].key {
				reached[in.Name] = append(reached[in.Name], Reached{request.Step, seen.shows(request)})
			}
		}
	}
	return reached
}

// IsPathOf reports whether a step could ask for the address's path.
func IsPathOf(step skill.Step, address *url.URL) bool {
	return pathPattern(step.Path).MatchString(cmp.Or(address.EscapedPath(), "/"))
}
