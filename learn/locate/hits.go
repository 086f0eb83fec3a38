package locate

import (
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// FirstHits proposes ways to take the sample's value from the first hit of a search. It proposes none unless
// the value is what tells one hit from another, and so none for the "films" of /films/7.
func FirstHits(search decode.Series, s decode.Sample) []skill.Selector {
	c := search[0]
	if c.Doc.Format() == skill.HTML {
		return firstLinks(c, s)
	}
	var proposed []skill.Selector
	for _, from := range SelectorsFor(search, s) {
		if from.Rows == "" || len(from.Where) > 0 || strings.Count(from.Rows+from.Path, "/*") != 1 || !namesHit(c, from, s) {
			continue
		}
		from.Rows = strings.Replace(from.Rows, "/*", "/0", 1)
		proposed = append(proposed, from)
	}
	return proposed
}

// AnyHit makes a selector of FirstHits take every hit.
func AnyHit(first skill.Selector) skill.Selector {
	if first.In == skill.HTML {
		first.Rows = strings.TrimSuffix(strings.TrimSuffix(first.Rows, ":first-child"), ":first-of-type")
	} else if at := strings.LastIndex(first.Rows, "/0"); at >= 0 {
		first.Rows = first.Rows[:at] + "/*" + first.Rows[at+len("/0"):]
	}
	return first
}

// HitsNamedWithin proposes the hit whose name is only a part of what was typed. top are the selectors of FirstHits.
func HitsNamedWithin(search *decode.Call, s decode.Sample, top []skill.Selector) (proposed []skill.Selector) {
	for _, first := range top {
		from := AnyHit(first)
		hits, _ := search.Doc.Values(from, nil) // Only a match can fail.
		if at := slices.IndexFunc(hits, func(hit extract.Found) bool { return hit.Value == s.Value }); at >= 0 {
			proposed = append(proposed, withMatches(from, overlapsIn(search.Example, hits[at].Row))...)
		}
	}
	return proposed
}

// IsHitOf reports whether a request opens a hit of a search: a row that shows the input gave one of its values.
func IsHitOf(search, opened *decode.Call, input string) bool {
	return slices.ContainsFunc(decode.Series{opened}.Samples(), func(s decode.Sample) bool {
		wasSent := slices.ContainsFunc(search.Slots, func(o decode.Slot) bool { return o.Value == s.Value })
		if wasSent || s.Place == decode.InHeader || s.Value == "" || decode.OptionName().MatchString(s.Name) || !Mentions(search, s.Value) {
			return false
		}
		top := FirstHits(decode.Series{search}, s)
		return len(top) > 0 && slices.ContainsFunc(append(SelectorsFor(decode.Series{search}, s), HitsNamedWithin(search, s, top)...), func(from skill.Selector) bool {
			return slices.ContainsFunc(from.Where, func(m skill.Match) bool { return m.Value == InputRef(input) })
		})
	})
}

// namesHit reports whether the selector's value identifies a hit, which it does if most hits have different values. If
// there is only one hit, the value must look like an id, or stand where a request has one.
func namesHit(c *decode.Call, from skill.Selector, s decode.Sample) bool {
	// An argument in a list has no name of its own, so that of the hit's field counts too.
	field := decode.LastKey(from.Path)
	isKey := decode.IDNames.In(s.Name) || len(s.Value) >= decode.ShortInput && (decode.IDNames.In(field) || field == "slug")
	isNamed := s.Place == decode.InPath || isKey || s.Varies() || from.In == skill.HTML
	if rows := c.Doc.Rows(from); len(rows) > 1 {
		values, _ := c.Doc.Values(from, nil) // Only a match can fail.
		return isNamed && 2*len(values) > len(rows)
	}
	isLast := s.Place == decode.InPath && !slices.ContainsFunc(s.Series[0].Segments()[s.Nth+1:], func(later decode.Slot) bool {
		return later.Value != ""
	})
	return isNamed && (s.Varies() || decode.IsID(s.Value) || isKey || isLast && len(s.Series[0].IDSegments()) == 0)
}

// firstLinks proposes the link to the sample's own request, as a part of the first of its kind of row.
func firstLinks(c *decode.Call, s decode.Sample) (proposed []skill.Selector) {
	opened := decode.WithoutFragment(s.Series[0].Address())
	for _, link := range c.Doc.HTML().Find("a[href]").Not("nav *, header *, footer *").EachIter() {
		href := link.AttrOr("href", "")
		target, err := c.Doc.URL.Parse(href)
		if err != nil || decode.WithoutFragment(target) != opened || pagerLabel().MatchString(link.Text()) && link.Children().Length() == 0 {
			continue
		}
		from, holds := partOf(c.Example, href, s.Value)
		if !holds {
			continue
		}
		from.In, from.Attr = skill.HTML, "href"
		row := rowOf(c.Example, link)
		if from.Path = Signature(c.Example, link); row.IsSelection(link) {
			from.Path = ""
		}
		for _, path := range PathsTo(c.Example, row) {
			if from.Rows = path; namesHit(c, from, s) && len(proposed) < MaxSelectors {
				for _, position := range []string{":first-child", ":first-of-type"} {
					from.Rows = path + position
					proposed = append(proposed, from)
				}
			}
		}
	}
	return proposed
}

// rowOf returns the hit that a link belongs to: its list item, or else the nearest element that the page repeats.
func rowOf(t *decode.Example, link *goquery.Selection) *goquery.Selection {
	if row := link.Closest(linkContext); row.Length() > 0 {
		return row
	}
	at := link
	for range cardDepth + 1 {
		if at.SiblingsFiltered(Signature(t, at)).Length() > 0 {
			return at
		}
		at = at.Parent()
	}
	return link.Parent()
}
