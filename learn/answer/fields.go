package answer

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// fieldProposals reads the fields of a form, if the answer is their text. Every recording is asked, since a field may
// be empty in one.
func fieldProposals(outcome decode.Series) []skill.Outcome {
	var paths []string
	for _, c := range outcome {
		for _, field := range extract.FieldsHolding(c.Doc, c.Example.Answer) {
			ways := locate.PathsTo(c.Example, field)
			if name := field.AttrOr("name", ""); locate.IsFieldName(c.Example, name) {
				ways = slices.Insert(ways, 0, field.Nodes[0].Data+locate.ByName(name))
			}
			isOwn := func(path string) bool { return c.Doc.HTML().Find(path).Length() == 1 }
			at := slices.IndexFunc(ways, isOwn)
			if at < 0 {
				return nil
			}
			if !slices.Contains(paths, ways[at]) {
				paths = append(paths, ways[at])
			}
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return []skill.Outcome{{As: skill.AsList, From: skill.Selector{In: skill.HTML, Rows: strings.Join(paths, ", "), Attr: extract.ControlValue}}}
}
