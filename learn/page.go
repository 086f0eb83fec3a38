package learn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// pageProposals proposes the table that holds the answer, then lists around the answer's element.
func (t *target) pageProposals(outcome track) []skill.Outcome {
	c := outcome[0]
	var tables, lists []string
	if table := t.answerTable(c); table != nil {
		for _, path := range c.take.paths(table) {
			tables = append(tables, path+" > * > tr")
		}
	}
	for _, c := range outcome {
		element := answerElement(c)
		if element == nil {
			continue
		}
		if item := repeatedChild(c, element); item != nil && !item.Is(prose) {
			lists = append(lists, c.take.paths(item)...)
		}
		// A lone result is its own item, and its text may be in only a part of it.
		for at, up := element, 0; up < 3 && at.Length() > 0 && goquery.NodeName(at) != "body"; at, up = at.Parent(), up+1 {
			lists = append(lists, c.take.paths(at)...)
		}
	}
	return slices.Concat(tightestFirst(outcome, skill.AsTable, tables), tightestFirst(outcome, skill.AsList, lists))
}

// answerTable returns the table of data with most of the answer or, with no answer, the longest.
func (t *target) answerTable(c *call) *goquery.Selection {
	var best *goquery.Selection
	bestScore := 0.0
	for _, table := range c.doc.HTML().Find("table").EachIter() {
		// A table is judged without those inside it, so a layout loses to its data, and data beats its pager.
		own := table.Clone()
		own.Find("table").Remove()
		if table.Find("table").Length() > 0 && own.Find("th").Length() == 0 {
			continue
		}
		score := share(t.telling[c.take], words.NewSet(extract.VisibleText(own)))
		if len(t.telling[c.take]) == 0 && table.Find("th").Length() > 0 {
			score = float64(table.Find("tr").Length())
		}
		if score > bestScore {
			best, bestScore = table, score
		}
	}
	return best
}

const prose = "p:not([class]), pre:not([class]), em, strong, b, i, code"

// answerElement returns the smallest block that holds what the page has of the answer.
func answerElement(c *call) *goquery.Selection {
	want := without(words.NewSet(c.take.answer), func(word string) bool { return !c.vocabulary()[word] })
	var found *goquery.Selection
	for at := c.doc.HTML().Find("body"); len(want) > 0; at = found {
		var next *goquery.Selection
		shortest := 0
		for _, child := range at.Children().EachIter() {
			text := extract.VisibleText(child)
			if share(want, words.NewSet(text)) >= nearlyAll && (next == nil || len(text) < shortest) {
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
func repeatedChild(c *call, element *goquery.Selection) *goquery.Selection {
	counts := map[string]int{}
	children := element.Children()
	for _, child := range children.EachIter() {
		counts[c.take.signature(child)]++
	}
	for _, child := range children.EachIter() {
		if count := counts[c.take.signature(child)]; 2*count > children.Length() && (count > 1 || element.Is("ul, ol, dl")) {
			return child
		}
	}
	return nil
}

// tightestFirst orders selectors by how little they take besides the answer, then by how many rows they tell apart.
func tightestFirst(outcome track, as string, paths []string) []skill.Outcome {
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
			for _, row := range c.doc.Rows(m.From) {
				text.WriteString(row.Text() + " ")
				m.rows++
			}
			m.letters += len(strings.ReplaceAll(text.String(), " ", ""))
			// A list must keep the words that every answer has, too.
			answer := words.NewSet(c.take.answer)
			whole = whole && (as == skill.AsTable || share(answer, words.NewSet(text.String())) >= nearlyAll*share(answer, c.vocabulary()))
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

// emptyPage describes the part of the page that stays when there are no rows:
// the nearest ancestor that has a heading or a form of its own.
func (t track) emptyPage(o skill.Outcome) *skill.EmptyPage {
	c := t[0]
	rows := c.doc.HTML().Find(o.From.Rows)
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
	paths := c.take.paths(within)
	if len(paths) == 0 || !plainTag().MatchString(goquery.NodeName(block)) {
		return nil
	}
	empty := &skill.EmptyPage{Within: paths[0], Like: goquery.NodeName(block)}
	for _, c := range t {
		rows := c.doc.HTML().Find(o.From.Rows)
		others := c.doc.HTML().Find(empty.Within).Find(empty.Like).NotSelection(rows).NotSelection(rows.Parents()).NotSelection(rows.Find(empty.Like))
		empty.Others = max(empty.Others, others.Length())
	}
	return empty
}
