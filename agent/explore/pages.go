package explore

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/verify"
)

// A page is a list if its rows are someOfPage of its content. One with a record's address needs mostOfPage.
const someOfPage, mostOfPage = 0.3, 0.7

// learnPages makes a lesson of each kind of page that links led to, once it has at least so many examples.
func (x *expedition) learnPages(ctx context.Context, fewest int) error {
	var lessons []*lesson
	for _, v := range x.visits {
		r := x.routeOf(v.address)
		at := slices.IndexFunc(lessons, func(l *lesson) bool { return l.route.String() == r.String() })
		if at < 0 {
			at, lessons = len(lessons), append(lessons, &lesson{route: r})
		}
		lessons[at].examples = append(lessons[at].examples, example{visit: v, route: r})
	}
	for _, l := range lessons {
		if x.learned[l.route.String()] || len(l.examples) < fewest && len(l.route.keys()) > 0 {
			continue
		}
		x.learned[l.route.String()] = true
		if err := x.learn(ctx, l, x.chooseAnswers); err != nil {
			return err
		}
	}
	return nil
}

// chooseAnswers decides whether the pages are lists or records, and so what their answer is.
func (x *expedition) chooseAnswers(_ context.Context, l *lesson) error {
	keys := l.route.keys()
	if len(keys) > 0 && len(l.examples) < 2 {
		return skip(CodeUnproven, "only one such page was found, and a proof needs two")
	}
	least, most := 1.0, 0.0
	for _, e := range l.examples {
		share := e.listShare()
		least, most = min(least, share), max(most, share)
	}
	endsInKey := len(keys) > 0 && keys[len(keys)-1] == len(l.route)-1
	// A value that every page has, such as a branch, says where to look and names no record.
	if first, last := l.examples[0], len(l.route)-1; endsInKey && len(keys) > 1 && l.route[last].name == "" {
		endsInKey = slices.ContainsFunc(l.examples, func(e example) bool { return e.route[last].value != first.route[last].value }) ||
			words.HasDigit(first.route[last].value) || path.Ext(first.route[last].value) != ""
	}
	byQuery := slices.ContainsFunc(keys, func(at int) bool { return l.route[at].name != "" })
	isNamed := !slices.ContainsFunc(l.examples, func(e example) bool {
		name := e.doc.HTML().Find("title").Text() + " " + e.doc.Heading()
		return !endsInKey || !extract.Mentions(name, e.label) && !extract.Mentions(name, e.route[len(e.route)-1].value)
	})
	last := ""
	if len(l.route) > 0 {
		last = l.route[len(l.route)-1].value
	}
	switch {
	case len(keys) > 0 && !endsInKey && !byQuery && path.Ext(last) != "" && !pageExtensions.In(path.Ext(last)):
		return skip(CodeNoData, "it is about one file")
	case endsInKey && !byQuery && slices.ContainsFunc(l.examples, x.repeatsListAbove):
		return skip(CodeDuplicate, "it shows the same list as its address does without the last part")
	case byQuery && (l.narrowsItsPage() || x.narrowsPlainList(l)):
		l.kind = Filter
	case (endsInKey && !byQuery || byQuery && (isNamed || most < someOfPage && l.leavesItsPage())) && (least < mostOfPage || !l.rowsLeadOn()):
		l.kind = Detail
		l.answerWithRecords()
		return nil
	case most < someOfPage:
		return skip(CodeNoData, "it shows no list and no record")
	case byQuery:
		l.kind = Filter
	default:
		l.kind = List
	}
	if l.answerWithRows(); len(l.examples) < min(2, len(keys)+1) {
		return skip(CodeUnproven, "fewer than two such pages have rows of their own")
	}
	if areColumns(l.examples[0].rows.elements) {
		return skip(CodeUnproven, "its records are set in columns, and each row of an answer would mix several")
	}
	return nil
}

// narrowsItsPage reports whether the links lead from a list of links to the same list, as a filter's do.
func (l *lesson) narrowsItsPage() bool {
	return !l.leavesItsPage() && slices.ContainsFunc(l.examples, func(e example) bool {
		return e.from != nil && e.listShare() >= someOfPage && e.from.listShare() >= someOfPage &&
			e.lists[0].place == e.from.lists[0].place && e.lists[0].elements.First().Children().Length() > 1
	})
}

// narrowsPlainList reports whether each page has some rows of the list that its address gives without a query. The
// links to it may be on another page, as a tag cloud's are.
func (x *expedition) narrowsPlainList(l *lesson) bool {
	plain := x.plainListAt(l.examples[0].address)
	if plain == nil || plain.lists[0].elements.First().Children().Length() < 2 {
		return false
	}
	all := plain.lists[0]
	return !slices.ContainsFunc(l.examples, func(e example) bool { return e.rowsAt(all.place).text == "" }) &&
		slices.ContainsFunc(l.examples, func(e example) bool {
			return strings.Contains(all.text, extract.VisibleText(e.rowsAt(all.place).elements.First()))
		})
}

// repeatsListAbove reports whether a page such as /log/latest is mainly the rows of /log.
func (x *expedition) repeatsListAbove(e example) bool {
	above := e.route[:len(e.route)-1]
	return e.listShare() >= someOfPage && slices.ContainsFunc(x.visits, func(v *visit) bool {
		r := x.routeOf(v.address)
		return len(r) == len(above) && r.distance(above) == 0 && len(v.lists) > 0 && v.lists[0].text == e.lists[0].text &&
			v.listShare() >= someOfPage && len(r) > x.fixed && r[len(r)-1].noun == ""
	})
}

// plainListAt returns the list that was read at an address's path with no query, or nil.
func (x *expedition) plainListAt(address *url.URL) *visit {
	for _, v := range x.visits {
		if v.address.Path == address.Path && v.address.RawQuery == "" && v.listShare() >= someOfPage {
			return v
		}
	}
	return nil
}

func (l *lesson) leavesItsPage() bool {
	return !slices.ContainsFunc(l.examples, func(e example) bool { return e.from != nil && e.from.doc.URL.Path == e.address.Path })
}

// rowsLeadOn reports whether each page's rows link to other pages, as a category's do and an invoice's lines do not.
func (l *lesson) rowsLeadOn() bool {
	return !slices.ContainsFunc(l.examples, func(e example) bool {
		return len(e.lists) == 0 || e.lists[0].elements.Has("a[href]").Length() < e.lists[0].elements.Length()
	})
}

// answerWithRecords takes each page's content as its answer. If every page is the list that led to it with only the
// record's own row left, the answer is that row, without the list's controls.
func (l *lesson) answerWithRecords() {
	areRows := !slices.ContainsFunc(l.examples, func(e example) bool { return e.ownRow() == "" })
	for i, e := range l.examples {
		if l.examples[i].answer = extract.VisibleText(contentOf(e.doc)); areRows {
			l.examples[i].answer = e.ownRow()
		}
	}
}

func (e example) ownRow() string {
	if e.from == nil || len(e.from.lists) == 0 {
		return ""
	}
	row := e.rowsAt(e.from.lists[0].place)
	if row.text == "" || row.elements.Length() > 1 || !strings.Contains(e.from.lists[0].text, row.text) {
		return ""
	}
	links, _ := verify.OffersOf(e.doc)
	if !slices.ContainsFunc(links, func(l verify.Link) bool {
		return isPermalink(lead{Link: l}) && l.URL.Path == e.address.Path && row.elements.HasSelection(l.Element).Length() > 0
	}) {
		return ""
	}
	return row.text
}

// answerWithRows takes the place of the fullest list as that of every page's answer, and drops the pages with none.
func (l *lesson) answerWithRows() {
	var fullest rows
	for _, e := range l.examples {
		if len(e.lists) > 0 && len(e.lists[0].text) > len(fullest.text) {
			fullest = e.lists[0]
		}
	}
	for i, e := range l.examples {
		l.examples[i].rows = e.rowsAt(fullest.place)
		l.examples[i].answer = l.examples[i].rows.text
	}
	l.examples = slices.DeleteFunc(l.examples, func(e example) bool { return e.answer == "" })
	// A choice that leaves every list as it was is no filter, though the lists may differ by another input.
	narrows := func(e example) bool { return e.from == nil || e.from.rowsAt(fullest.place).text != e.answer }
	if l.kind == Filter && !slices.ContainsFunc(l.examples, narrows) {
		l.examples = nil
	}
	slices.SortStableFunc(l.examples, func(a, b example) int { return cmp.Compare(len(b.answer), len(a.answer)) })
}
