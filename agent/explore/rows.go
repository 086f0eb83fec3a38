package explore

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const (
	furniture = "nav, aside, body > header, body > footer, [role=navigation], [role=banner], [role=contentinfo], " +
		"[role=tablist], [role=menu], [role=menubar]"
	// maxElements bounds the work on one page.
	maxElements = 30_000
)

var (
	menuClasses = words.NewSet("menu nav navbar navigation tabs breadcrumb breadcrumbs crumbs pagination pager paging " +
		"sidebar footer toc toolbar dropdown mainnav metanav ctxtnav")
	rowTags    = words.NewSet("li tr dt article")
	notRowTags = words.NewSet("td th dd option optgroup script style svg path span b i em strong code br hr h1 " +
		"label button input select form thead tbody tfoot table ul ol dl pre template noscript")
)

// rows are sibling elements of one kind.
type rows struct {
	elements *goquery.Selection
	// place is where they stand in the page's markup.
	place string
	text  string
}

func hasLetters(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// kindOf is an element's tag and first class. Rows of tables and lists often have a class for their state or stripe.
func kindOf(element *goquery.Selection) string {
	tag := goquery.NodeName(element)
	if kinds := extract.Kinds(element); len(kinds) > 0 && tag != "tr" && tag != "li" && tag != "a" {
		return kinds[0]
	}
	return tag
}

// placeOf is the same for the elements that play one part in each row of a list.
func placeOf(element *goquery.Selection) string {
	const levels = 6
	var steps []string
	for at := element; at.Length() > 0 && len(steps) < levels; at = at.Parent() {
		if steps = append(steps, kindOf(at)); goquery.NodeName(at) == "td" {
			steps[len(steps)-1] = "td" + strconv.Itoa(at.Index())
		}
	}
	return strings.Join(steps, "<")
}

// isFurniture reports whether an element is in a menu, or in another part that surrounds a page's content.
func isFurniture(element *goquery.Selection) bool {
	for at := element; at.Length() > 0 && !at.Is("body, main"); at = at.Parent() {
		// A class such as "has-sidebar" or "not-footer" is on what holds the content, and so the page's heading.
		if isNamedAsMenu(at) && at.Find("h1, main, [role=main], table").Length() == 0 {
			return true
		}
	}
	return element.Closest(furniture).Length() > 0
}

// isNamedAsMenu goes by the last word of each class, since a "menu-item" may be a restaurant's.
func isNamedAsMenu(element *goquery.Selection) bool {
	return slices.ContainsFunc(strings.Fields(element.AttrOr("class", "")+" "+element.AttrOr("id", "")), func(name string) bool {
		parts := words.Of(name)
		return len(parts) > 0 && menuClasses[parts[len(parts)-1]]
	})
}

// contentOf returns a copy of a page's content, without what surrounds it.
func contentOf(doc *extract.Doc) *goquery.Selection {
	content := doc.Content().Clone()
	content.Find(furniture + ", footer, noscript").Remove()
	return content
}

// runsOf returns every run of like siblings below an element, also those of one.
func runsOf(root *goquery.Selection) (runs []*goquery.Selection) {
	all := root.Find("*").AddSelection(root)
	for _, parent := range all.Slice(0, min(all.Length(), maxElements)).EachIter() {
		var kinds []string
		byKind := map[string][]*html.Node{}
		for _, child := range parent.Children().EachIter() {
			isHeader := goquery.NodeName(child) == "tr" && child.ChildrenFiltered("td").Length() == 0
			if kind := kindOf(child); !notRowTags[goquery.NodeName(child)] && !isHeader {
				if byKind[kind] == nil {
					kinds = append(kinds, kind)
				}
				byKind[kind] = append(byKind[kind], child.Get(0))
			}
		}
		for _, kind := range kinds {
			runs = append(runs, &goquery.Selection{Nodes: byKind[kind]})
		}
	}
	return runs
}

func rowsOf(run *goquery.Selection) rows {
	shown := run
	if run.Is("dt") {
		shown = run.Parent()
	}
	return rows{elements: run, place: placeOf(run.First()), text: extract.VisibleText(shown)}
}

// areRecords tells a list from the columns of a layout, the paragraphs of a text and the facts of one record.
func areRecords(run *goquery.Selection) bool {
	if run.Find("h1, textarea, input[type=password], "+textBoxes).Length() > 0 {
		return false
	}
	// Rows that are mostly menus, and lead nowhere, are a form's.
	if menus := run.Find("select"); menus.Length() > 0 && run.Find("a[href]").Length() == 0 &&
		2*len(extract.VisibleText(menus)) > len(extract.VisibleText(run)) {
		return false
	}
	builds, labelled, linked := map[string]int{}, 0, 0
	for _, row := range run.EachIter() {
		builds[kindOf(row.Children().First())]++
		if row.Is("a[href]") || row.Find("a[href]").Length() > 0 {
			linked++
		}
		if extract.IsLabelledRow(row) {
			labelled++
		}
	}
	commonest := 0
	for _, count := range builds {
		commonest = max(commonest, count)
	}
	count := run.Length()
	isBuiltAlike := 3*commonest > 2*count
	hasFields := run.First().Children().Length() > 1 && !run.Is("p")
	isNamed := run.Is("li, tr, article, [class]")
	return isBuiltAlike && 2*labelled < count && (2*linked > count || hasFields && isNamed || run.Is("li"))
}

// areColumns reports whether most of the rows hold nothing but several records of one build.
func areColumns(run *goquery.Selection) bool {
	columns := run.FilterFunction(func(_ int, row *goquery.Selection) bool {
		inner := row.Children()
		records := inner.FilterFunction(func(_ int, e *goquery.Selection) bool {
			return e.Is("div, article, section") && kindOf(e) == kindOf(inner.First()) && e.Children().Length() > 1 && e.Find("a[href]").Length() > 0
		})
		return inner.Length() > 1 && records.Length() == inner.Length()
	})
	return run.Length() > 1 && 2*columns.Length() > run.Length()
}

func fullestFirst(lists []rows) []rows {
	slices.SortStableFunc(lists, func(a, b rows) int { return cmp.Compare(len(b.text), len(a.text)) })
	return lists
}

// listsOf returns the lists in a page's content, and notes their places: a lone element there is a list of one.
func (a *atlas) listsOf(doc *extract.Doc) (lists []rows) {
	if doc.Format() != skill.HTML {
		return nil
	}
	for _, run := range runsOf(doc.Content()) {
		if run.Length() > 1 && areRecords(run) && !isFurniture(run.First()) {
			if found := rowsOf(run); found.text != "" {
				lists, a.rowPlaces[found.place] = append(lists, found), true
			}
		}
	}
	return fullestFirst(lists)
}

// rowsAt returns the page's rows at the place of another page's list, or none.
func (v *visit) rowsAt(place string) (found rows) {
	for _, run := range runsOf(v.doc.HTML().Find("body")) {
		if placeOf(run.First()) == place {
			if here := rowsOf(run); len(here.text) > len(found.text) {
				found = here
			}
		}
	}
	return found
}

// listShare is how much of the page's content its fullest list is.
func (v *visit) listShare() float64 {
	if len(v.lists) == 0 {
		return 0
	}
	content := v.doc.Content()
	around := content.Find("*").FilterFunction(func(_ int, e *goquery.Selection) bool {
		return e.Children().Length() == 0 && (e.Is("option") || isFurniture(e))
	})
	return float64(len(v.lists[0].text)) / float64(max(1, len(extract.VisibleText(content))-len(extract.VisibleText(around))))
}

// likeness is the share of their markup that two pages have in common. Tables with other columns are of other things.
func likeness(a, b *visit) float64 {
	columns := func(v *visit) string { return extract.VisibleText(v.doc.Content().Find("thead th, th[scope=col]")) }
	if ours, theirs := columns(a), columns(b); ours != "" && theirs != "" && ours != theirs {
		return 0
	}
	markup := func(v *visit) words.Set {
		set := words.Set{}
		for _, element := range contentOf(v.doc).Find("*").EachIter() {
			set[kindOf(element)] = true
		}
		return set
	}
	ours, theirs, shared := markup(a), markup(b), 0
	for kind := range ours {
		if theirs[kind] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(ours)+len(theirs)-shared))
}
