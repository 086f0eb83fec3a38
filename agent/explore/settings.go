package explore

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// Some links set how the site is shown to this visitor. They look like links to pages, and give none of their own.

var settingName = lazyregexp.New(`\b(per page|page size|(dark|light|night) mode)$|^(toggle|switch to|set ?lang(uage)?)\b`)

// namesSetting goes by the address's own words, since a record may have any name.
func (x *expedition) namesSetting(l lead) bool {
	r := x.routeOf(l.URL).path()
	return slices.ContainsFunc(r[min(x.fixed, len(r)):], func(p part) bool {
		isLabel := words.Fold(l.Label) == strings.Join(words.Of(p.value), " ") && !isFurniture(l.Element)
		return p.noun == "" && !isLabel && settingName().MatchString(strings.Join(words.Of(p.value), " "))
	})
}

func isIcon(l lead) bool {
	return extract.VisibleText(l.Element) == "" && l.Element.Find("img").Length() == 0
}

// isRowOfNumbers knows links such as "20 50 100", which choose a page or its size. Records have a row each.
func isRowOfNumbers(group []lead, varying []int) bool {
	isInRow := group[0].Element.Parent().IsSelection(group[1].Element.Parent()) || isFurniture(group[0].Element)
	return isInRow && group[0].parts[varying[0]].name != "" &&
		!slices.ContainsFunc(group, func(l lead) bool { return hasLetters(l.Label) })
}

// leadsBack reports whether a link was redirected to the page that has it, or to the first page, which is where a
// site sends a visitor who does not say where they came from.
func (x *expedition) leadsBack(l lead, v *visit) bool {
	isAt := func(page *visit) bool { return page != v && page.doc.URL.RequestURI() == v.doc.URL.RequestURI() }
	isRedirected := strings.TrimSuffix(l.URL.Path, "/") != strings.TrimSuffix(v.doc.URL.Path, "/")
	return isRedirected && !v.surveyed && (isAt(l.from) || isAt(x.visits[0]))
}
