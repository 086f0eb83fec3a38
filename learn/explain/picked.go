package explain

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// asPicked explains a value that looks like an input, but that the site supplied: the value of the option or the
// link that has the input as its label. "Oldest" may send oldest while "Most commented" sends comments.
func asPicked(in Situation, s decode.Sample) (Explanation, bool) {
	pieces, looksTyped := s.FindInputs()
	if !looksTyped || s.Place == decode.InHeader || len(s.Value) > longestPick {
		return Explanation{}, false
	}
	isGuess := isGuessed(s, pieces)
	supplies := func(c *decode.Call) bool {
		wasSent := slices.ContainsFunc(c.Slots, func(o decode.Slot) bool { return o.Name == s.Name && o.Value == s.Value })
		return c.Doc != s.Series[0].Doc && !c.Writes && !wasSent && locate.Mentions(c, s.Value)
	}
	for producer := range in.producers(s, supplies) {
		selectors := choiceSelectors(s)
		if !locate.IsFieldName(s.Series[0].Example, s.Name) {
			selectors = nil
		}
		selectors = append(selectors, locate.LinksFirst(s, locate.SelectorsFor(producer, s))...)
		selectors = slices.DeleteFunc(selectors, func(from skill.Selector) bool {
			isTarget := from.In != skill.HTML || slices.Contains([]string{"href", "value", "data-value", extract.ControlValue}, from.Attr)
			if !isTarget || !locate.PicksByInput(from) {
				return true
			}
			return !isGuess && !hasOtherValues(producer[0].Doc, from, s)
		})
		// The keys of {"oldest": "Oldest"} fit the input too, but only the labels are sure to fit the next one.
		selectors = slices.Concat(slices.DeleteFunc(slices.Clone(selectors), picksByOwnKey), selectors)
		if from, ok := in.firstThatGives(s, producer, selectors); ok {
			picked := Need{Kind: NeedsBinding, Sample: s, Producer: producer, From: from}
			return picked.explained("the site gave it for the option or link that an input names, in every recording"), true
		}
	}
	return Explanation{}, false
}

// picksByOwnKey reports whether a selector picks an entry of an object by the key that it then gives.
func picksByOwnKey(from skill.Selector) bool {
	return strings.HasSuffix(from.Rows, extract.Entries+"/*") && from.Path == "/key" && from.Where[0].Path == from.Path
}

// optionValues are the names under which a menu in JSON has what is sent for a label.
var optionValues = []string{"/value", "/key", "/code"}

// longestPick is more than any option's value or slug. Anything longer was typed.
const longestPick = 200

// isGuessed reports whether making the value from the input would be a guess: it respells the input, as a slug
// does, or puts it beside a number that may be the record's id.
func isGuessed(s decode.Sample, pieces []decode.Piece) bool {
	return slices.ContainsFunc(pieces, func(p decode.Piece) bool {
		if p.Input == "" {
			return s.Place == decode.InPath && strings.ContainsAny(p.Text, "0123456789")
		}
		return !s.Every(func(c *decode.Call, value string) bool { return strings.Contains(value, c.Example.Inputs[p.Input]) })
	})
}

// hasOtherValues reports whether a menu has an item whose value is not its label, which shows that the two are
// equal for the recorded item only by chance.
func hasOtherValues(doc *extract.Doc, from skill.Selector, s decode.Sample) bool {
	isMenu := from.Param == s.Name && from.Param != "" || from.In == skill.HTML && from.Attr != "href" && from.Pattern == ""
	isMenu = isMenu || from.In == skill.JSON && slices.Contains(optionValues, from.Path) && from.Pattern == ""
	if !isMenu || from.Where[0].Is != skill.Equals {
		return false
	}
	labelPath := from.Where[0].Path
	from.Where = nil
	items, _ := doc.Values(from, nil) // Only a match can fail.
	recorded := slices.IndexFunc(items, func(item extract.Found) bool { return item.Value == s.Value })
	if recorded < 0 {
		return false
	}
	return slices.ContainsFunc(items, func(item extract.Found) bool {
		labels := item.Row.Find(labelPath)
		return item.Value != "" && len(labels) > 0 && isSameMenu(item.Row, items[recorded].Row) &&
			item.Value != strings.TrimSpace(labels[0].Text()) && wasLabel(s)
	})
}

// wasLabel reports whether the value is exactly an input, with nothing around it.
func wasLabel(s decode.Sample) bool {
	t := s.Series[0].Example
	return slices.ContainsFunc(t.InputNames(), func(name string) bool { return t.Inputs[name] == s.Value })
}

// isSameMenu reports whether two items are siblings, or each alone in siblings, as links in a list are.
func isSameMenu(a, b extract.Node) bool {
	// Controls were selected by their name, which makes them one menu wherever they stand.
	if a.Element == nil || a.Element.Is("input") {
		return true
	}
	isListed := a.Element.Siblings().Length() == 0 && a.Element.Parent().Parent().IsSelection(b.Element.Parent().Parent())
	return isListed || a.Element.Parent().IsSelection(b.Element.Parent())
}
