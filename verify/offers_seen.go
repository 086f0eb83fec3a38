package verify

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// OfferedIn returns the names of the inputs that the pages show to be a search, a filter or a link to a record.
// It makes no request: the pages and their scripts are responses that the caller already has.
func OfferedIn(docs []*extract.Doc, s *skill.Skill, inputs map[string]string) (names []string) {
	var seen guestPages
	seen.add(docs...)
	for _, p := range seen.pages {
		for _, doc := range docs {
			if slices.Contains(p.scriptFiles, doc.URL.String()) {
				p.readScript(doc.Text())
			}
		}
	}
	recorded := outlines(s, inputs)
	for _, in := range DecidingInputs(s, inputs) {
		// The requests after the first that changes are what the page itself went on to send for that search or link.
		for i, request := range outlines(s, with(inputs, in.Name, in.Nonsense(inputs[in.Name]))) {
			if request.key == recorded[i].key {
				continue
			}
			if seen.shows(request) {
				names = append(names, in.Name)
			}
			break
		}
	}
	return names
}

// IsPathOf reports whether a step could ask for the address's path.
func IsPathOf(step skill.Step, address *url.URL) bool {
	return pathPattern(step.Path).MatchString(cmp.Or(address.EscapedPath(), "/"))
}
