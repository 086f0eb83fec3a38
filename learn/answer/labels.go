package answer

import (
	"maps"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// plainLabels returns the first cells of a table that gives a label and a value in each row, with no th to say so.
// Two columns may also be a list, such as of goods and their prices, so it takes a sign that they are not.
func plainLabels(series decode.Series, call *decode.Call, table *goquery.Selection) []string {
	var labels, values []string
	areSetOff, haveColons := true, true
	for _, row := range table.Children().ChildrenFiltered("tr").EachIter() {
		cells := row.Children()
		if cells.Length() == 1 {
			continue // A title, or a rule between groups.
		}
		first, text := cells.First(), extract.VisibleText(cells.First())
		label := strings.TrimRight(text, ":： ")
		isPair := cells.Length() == 2 && cells.Last().Is("td") && !row.Parent().Is("thead") && first.Find("a, table").Length() == 0
		if !isPair || label == "" || extract.NewAsked(label).IsNumber() || slices.Contains(labels, label) {
			return nil
		}
		labels, values = append(labels, label), append(values, extract.VisibleText(cells.Last()))
		haveColons = haveColons && label != text
		areSetOff = areSetOff && (first.Is("th, [bgcolor]") || first.Find("b, strong, label").Length() > 0 ||
			labelClasses.In(first.AttrOr("class", "")))
	}
	if len(labels) < 2 {
		return nil
	}
	// The values of a list are of one kind, and a record's are of several.
	areMixed := slices.ContainsFunc(values, func(value string) bool { return words.HasDigit(value) != words.HasDigit(values[0]) })
	hasKey := slices.ContainsFunc(slices.Collect(maps.Values(call.Example.Inputs)), func(input string) bool {
		others := slices.DeleteFunc(slices.Clone(values), extract.NewAsked(input).Is)
		return len(input) >= decode.ShortInput && len(others) == len(values)-1
	})
	isListed := slices.ContainsFunc(labels, func(label string) bool { return namesInput(call, label) })
	if isListed || !haveColons && !hasKey && (!areMixed || !areSetOff && len(series) == 1) || !areInEach(series, labels) {
		return nil
	}
	return labels
}

// areInEach reports whether every recorded page has most of the labels.
func areInEach(series decode.Series, labels []string) bool {
	return every(series, func(call *decode.Call) bool {
		return 2*Share(words.NewSet(strings.Join(labels, " ")), call.Vocabulary()) > 1
	})
}

// namesInput reports whether a label has an input's value, as in "Leeds: 9 left". It would be another for another input.
// An option's value, as in sort=price, is the name of a field and no data.
func namesInput(call *decode.Call, label string) bool {
	for name, value := range call.Example.Inputs {
		isData := isWordy(value) && !decode.OptionName().MatchString(name) && !strings.EqualFold(name, value)
		if isData && extract.NewAsked(value).IsIn(label) {
			return true
		}
	}
	return false
}

// followsInput reports whether a label has an input's value in every recording that shows it.
func followsInput(series decode.Series, label string) bool {
	isNamed := slices.ContainsFunc(series, func(call *decode.Call) bool { return namesInput(call, label) })
	return isNamed && every(series, func(call *decode.Call) bool {
		return namesInput(call, label) || !slices.ContainsFunc(call.Doc.Pieces(call.Doc.Content()), func(piece extract.Piece) bool {
			return piece.Label == label
		})
	})
}
