package explore

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/wayfare-market/wayfare/skill/extract"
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
		if err := x.learn(ctx, l, chooseAnswers); err != nil {
			return err
		}
	}
	return nil
}

// chooseAnswers decides whether the pages are lists or records, and so what their answer is.
func chooseAnswers(_ context.Context, l *lesson) error {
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
	case byQuery && l.narrowsItsPage():
		l.kind = Filter
	case (endsInKey && !byQuery || byQuery && (isNamed || most < someOfPage && l.leavesItsPage())) && (least < mostOfPage || !l.rowsLeadOn()):
		l.kind = Detail
		for i, e := range l.examples {
			l.examples[i].answer = extract.VisibleText(contentOf(e.doc))
		}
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
	return nil
}

// narrowsItsPage reports whether the links lead from a list of links to the same list, as a filter's do.
func (l *lesson) narrowsItsPage() bool {
	return !l.leavesItsPage() && slices.ContainsFunc(l.examples, func(e example) bool {
		return e.from != nil && e.listShare() >= someOfPage && e.from.listShare() >= someOfPage &&
			e.lists[0].place == e.from.lists[0].place && e.lists[0].elements.First().Children().Length() > 1
	})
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

// answerWithRows takes the place of the fullest list as that of every page's answer, and drops the pages with none.
func (l *lesson) answerWithRows() {
	var fullest rows
	for _, e := range l.examples {
		if len(e.lists) > 0 && len(e.lists[0].text) > len(fullest.text) {
			fullest = e.lists[0]
		}
	}
	for i, e := range l.examples {
		l.examples[i].answer = e.rowsAt(fullest.place).text
	}
	l.examples = slices.DeleteFunc(l.examples, func(e example) bool { return e.answer == "" })
	// A choice that leaves every list as it was is no filter, though the lists may differ by another input.
	narrows := func(e example) bool { return e.from == nil || e.from.rowsAt(fullest.place).text != e.answer }
	if l.kind == Filter && !slices.ContainsFunc(l.examples, narrows) {
		l.examples = nil
	}
	slices.SortStableFunc(l.examples, func(a, b example) int { return cmp.Compare(len(b.answer), len(a.answer)) })
}
