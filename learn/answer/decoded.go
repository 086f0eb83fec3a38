package answer

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// decodedProposals reads the JSON that a page embeds, that an envelope wraps or that a string holds: a list, or else
// the smallest object that has the whole answer. Every recording is asked, since one may have an empty list.
func (t *Target) decodedProposals(outcome decode.Series) []skill.Outcome {
	var lists, objects []skill.Outcome
	for _, c := range outcome {
		if len(t.Telling[c.Example]) == 0 {
			continue
		}
		// Try the most decoded view first, since it has the least of the framework's wrapping.
		for _, view := range slices.Backward(c.Doc.Views()) {
			if view.Top != "" && !strings.Contains(view.Top, "/*") {
				lists = append(lists, listProposals(c.Example, skill.JSON, view.Top, view.Root, nil)...)
				objects = append(objects, objectProposals(c, view)...)
			}
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(lists, objects...), func(o skill.Outcome) bool {
		pointer := o.From.Rows + o.From.Path
		repeated := seen[pointer]
		seen[pointer] = true
		return repeated || outcome[0].Doc.ReadsPacking(pointer)
	})
}

// objectProposals proposes the objects that lose no word of the answer, innermost first. The words that every
// recording's answer has count too, or a field that happened not to vary would be left out.
func objectProposals(c *decode.Call, view extract.View) []skill.Outcome {
	answer := words.NewSet(c.Example.Answer)
	held := func(node any) float64 { return Share(answer, words.NewSet(extract.Flatten(node))) }
	all := held(view.Root)
	var proposed []skill.Outcome
	extract.Walk(view.Root, view.Top, func(path string, node any) {
		isRecord := extract.TypeOf(node) == skill.TypeObject && path != extract.Scripts && !strings.Contains(path, "/*")
		if isRecord && len(proposed) < locate.MaxSelectors && c.Example.IsShape(path) && held(node) == all {
			proposed = append(proposed, skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON, Path: path}})
		}
	})
	slices.Reverse(proposed)
	return proposed
}

// isEnveloped reports whether the response's body means something only once a codec has decoded it.
func isEnveloped(c *decode.Call) bool {
	view, _ := c.Doc.Decoded()
	return view.Top != ""
}

// wholeData is the outcome that gives all of a response's data, without its envelope.
func wholeData(c *decode.Call) skill.Outcome {
	view, _ := c.Doc.Decoded()
	if extract.TypeOf(view.Root) == skill.TypeArray {
		return skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON, Rows: view.Top + "/*"}}
	}
	return skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON, Path: view.Top}}
}
