package answer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// pageProposals proposes the table that holds the answer, then lists around the answer's element.
func (t *Target) pageProposals(outcome decode.Series) []skill.Outcome {
	c := outcome[0]
	var tables, lists []string
	if table := t.answerTable(c); table != nil && !isOneRecord(table) && plainLabels(outcome, c, table) == nil {
		for _, path := range locate.PathsTo(c.Example, table) {
			tables = append(tables, path+" > * > tr")
		}
	}
	for _, c := range outcome {
		element := answerElement(c)
		if element == nil {
			continue
		}
		item := repeatedChild(c, element)
		if item != nil && !item.Is(prose) && !extract.IsLabelledRow(item) && !areFactsOfRecord(outcome, c, item) &&
			(!item.Is("tr") || plainLabels(outcome, c, item.Closest("table")) == nil) {
			lists = append(lists, locate.PathsTo(c.Example, item)...)
		}
		// With a single result there is no list to find. Try the answer's element and its parents, one of which is the
		// item.
		for at, up := element, 0; up < 3 && at.Length() > 0 && goquery.NodeName(at) != "body"; at, up = at.Parent(), up+1 {
			lists = append(lists, locate.PathsTo(c.Example, at)...)
		}
	}
	return slices.Concat(tightestFirst(outcome, skill.AsTable, tables), tightestFirst(outcome, skill.AsList, lists))
}

// isOneRecord reports whether a table gives a label and a value in each row, and has no headers for its columns.
func isOneRecord(table *goquery.Selection) bool {
	if table.ChildrenFiltered("thead").Length() > 0 && table.ChildrenFiltered("tbody").Length() > 0 {
		return false
	}
	for _, row := range table.Children().ChildrenFiltered("tr").EachIter() {
		if !extract.IsLabelledRow(row) {
			return false
		}
	}
	return true
}

var labelClasses = words.NewSet("label key term caption")

// areFactsOfRecord reports whether the elements like item are each a label and its value, in markup that does not say
// so. The first of their two parts is then named as a label is, or has the same text in each record's page.
func areFactsOfRecord(outcome decode.Series, c *decode.Call, item *goquery.Selection) bool {
	paths := locate.PathsTo(c.Example, item)
	if len(paths) == 0 {
		return false
	}
	labelsIn := func(call *decode.Call) (labels []string) {
		for _, row := range call.Doc.HTML().Find(paths[0]).EachIter() {
			cells := row.Children()
			if cells.Length() != 2 || cells.First().Is("a") || cells.First().Find("a").Length() > 0 {
				return nil
			}
			labels = append(labels, extract.VisibleText(cells.First()))
		}
		return labels
	}
	ours := labelsIn(c)
	if len(ours) < 2 || len(words.SortedSet(slices.Clone(ours))) < len(ours) {
		return false
	}
	isRepeated := len(outcome) > 1 && every(outcome, func(call *decode.Call) bool {
		isHeaded := slices.ContainsFunc(outcome.Carried(), func(input string) bool { return namesRecord(call, input) })
		return isHeaded && 2*Share(words.NewSet(strings.Join(ours, " ")), words.NewSet(strings.Join(labelsIn(call), " "))) > 1
	})
	return isRepeated || labelClasses.In(item.Children().First().AttrOr("class", ""))
}

// answerTable returns the table of data with most of the answer or, with no answer, the longest.
func (t *Target) answerTable(c *decode.Call) *goquery.Selection {
	var best *goquery.Selection
	bestScore, element := 0.0, answerElement(c)
	for _, table := range c.Doc.HTML().Find("table").EachIter() {
		// A table is judged without those inside it, so a layout loses to its data, and data beats its pager.
		own := table.Clone()
		own.Find("table").Remove()
		if table.Find("table").Length() > 0 && own.Find("th").Length() == 0 || isBesideAnswer(c, table, element) {
			continue
		}
		score := Share(t.Telling[c.Example], words.NewSet(extract.VisibleText(own)))
		if len(t.Telling[c.Example]) == 0 && table.Find("th").Length() > 0 {
			score = float64(table.Find("tr").Length())
		}
		if score > bestScore {
			best, bestScore = table, score
		}
	}
	return best
}

// isBesideAnswer reports whether a table stands apart from the answer's element, and lacks much of the answer. Such a
// table may still have each word that tells the recordings apart, as when those are only the inputs.
func isBesideAnswer(c *decode.Call, table, element *goquery.Selection) bool {
	if element == nil || element.IsSelection(table) || element.Contains(table.Get(0)) || table.Contains(element.Get(0)) {
		return false
	}
	answer := words.NewSet(c.Example.Answer)
	return Share(answer, words.NewSet(extract.VisibleText(table))) < tableShare*Share(answer, c.Vocabulary())
}

const prose = "p:not([class]), pre:not([class]), em, strong, b, i, code"

// answerElement returns the smallest block that holds what the page has of the answer.
func answerElement(c *decode.Call) *goquery.Selection {
	want := without(words.NewSet(c.Example.Answer), func(word string) bool { return !c.Vocabulary()[word] })
	var found *goquery.Selection
	for at := c.Doc.HTML().Find("body"); len(want) > 0; at = found {
		var next *goquery.Selection
		shortest := 0
		for _, child := range at.Children().EachIter() {
			text := extract.VisibleText(child)
			if Share(want, words.NewSet(text)) >= NearlyAll && (next == nil || len(text) < shortest) {
				next, shortest = child, len(text)
			}
		}
		if next == nil {
			break
		}
		found = next
	}
	// Prose that is one paragraph here may be several, or a list, for another input.
	for found != nil && found.Is(prose) && goquery.NodeName(found.Parent()) != "body" && extract.VisibleText(found.Parent()) == extract.VisibleText(found) {
		found = found.Parent()
	}
	return found
}

// repeatedChild returns the first of an element's children that look alike, if they are most of it.
func repeatedChild(c *decode.Call, element *goquery.Selection) *goquery.Selection {
	counts := map[string]int{}
	children := element.Children()
	for _, child := range children.EachIter() {
		counts[locate.Signature(c.Example, child)]++
	}
	for _, child := range children.EachIter() {
		if count := counts[locate.Signature(c.Example, child)]; 2*count > children.Length() && (count > 1 || element.Is("ul, ol, dl")) {
			return child
		}
	}
	return nil
}

// tightestFirst orders selectors by how little they take besides the answer, then by how many rows they tell apart.
func tightestFirst(outcome decode.Series, as string, paths []string) []skill.Outcome {
	type measured struct {
		skill.Outcome
		letters, rows int
	}
	var all []measured
	for i, path := range paths {
		m := measured{Outcome: skill.Outcome{As: as, From: skill.Selector{In: skill.HTML, Rows: path}}}
		whole := !slices.Contains(paths[:i], path)
		for _, c := range outcome {
			var text strings.Builder
			for _, row := range c.Doc.Rows(m.From) {
				text.WriteString(row.Text() + " ")
				m.rows++
			}
			m.letters += len(strings.ReplaceAll(text.String(), " ", ""))
			// A list must keep the words that every answer has, too.
			answer := words.NewSet(c.Example.Answer)
			whole = whole && (as == skill.AsTable || Share(answer, words.NewSet(text.String())) >= NearlyAll*Share(answer, c.Vocabulary()))
		}
		if whole {
			all = append(all, m)
		}
	}
	slices.SortStableFunc(all, func(a, b measured) int { return cmp.Or(a.letters-b.letters, b.rows-a.rows) })
	var outcomes []skill.Outcome
	for _, m := range all {
		outcomes = append(outcomes, m.Outcome)
	}
	return outcomes
}

// emptyPageOf describes the part of the page that stays when there are no rows:
// the nearest ancestor that has a heading or a form of its own.
func emptyPageOf(t decode.Series, o skill.Outcome) *skill.EmptyPage {
	c := t[0]
	rows := c.Doc.HTML().Find(o.From.Rows)
	block := rows.First()
	if o.As == skill.AsTable {
		block = block.Closest("table")
	} else if block.Parent().Is("ul, ol, dl") {
		block = block.Parent()
	}
	const furniture = "h1, form"
	within := block.Parent()
	for within.Length() > 0 && within.Find(furniture).Length() == rows.Find(furniture).Length() {
		within = within.Parent()
	}
	paths := locate.PathsTo(c.Example, within)
	if len(paths) == 0 || !locate.PlainTag().MatchString(goquery.NodeName(block)) {
		return nil
	}
	empty := &skill.EmptyPage{Within: paths[0], Like: goquery.NodeName(block)}
	for _, c := range t {
		rows := c.Doc.HTML().Find(o.From.Rows)
		others := extract.LikeRows(c.Doc, *empty).NotSelection(rows).NotSelection(rows.Parents()).NotSelection(rows.Find(empty.Like))
		empty.Others = max(empty.Others, others.Length())
	}
	return empty
}
